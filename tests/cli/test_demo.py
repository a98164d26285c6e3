import re
import shutil
import signal

import httpx
import pytest
from PIL import Image
from support.demo import paste_curl_lines, running_demo
from support.processes import COMMAND


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_demo_works_as_pasted_and_keeps_to_itself(tmp_path):
    temporary = tmp_path / "it's a $folder"
    temporary.mkdir()
    key = {"EIGENFACES_API_KEY": "kept-off-the-screen"}
    own = {"EIGENFACES_MODEL": tmp_path / "mine", "EIGENFACES_GALLERY": tmp_path / "mine.db"}
    with running_demo([*COMMAND, "demo"], tmp_path, key | own | {"TMPDIR": temporary}) as (process, printed):
        assert "Olivetti Research Laboratory" in printed
        assert "320 faces of 40 people" in printed
        assert key["EIGENFACES_API_KEY"] not in printed

        first, second, verdict, projection, _ = paste_curl_lines(printed, key)
        assert [answer["faces"][0]["label"] for answer in (first, second)] == ["s7", "s21"]
        assert first["faces"][0]["distance"] > 0
        assert (verdict["is_face"], projection["k"]) == (True, 5)
        with Image.open(next(temporary.glob("*/rebuilt.png"))) as rebuilt:
            assert rebuilt.size == (92, 112)

        url = re.search(r"playground is at (\S+)", printed)[1]
        assert ":8000/" not in url
        with httpx.Client(
            base_url=url, headers={"X-API-Key": key["EIGENFACES_API_KEY"]}, trust_env=False
        ) as http:
            assert http.get("/samples").json()["samples"]
            assert http.delete("/people/s1").status_code == 204

        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stdout.read()
    assert list(tmp_path.rglob("*")) == [temporary]
