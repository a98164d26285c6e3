"""Both clients against a real service. `connect` runs every test with each."""

import asyncio
import http.server
import io
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image
from support.processes import Service

from eigenfaces import Engine, errors
from eigenfaces.client import AsyncClient, Client, UnreachableError
from eigenfaces.core.answers import Identification, Person
from eigenfaces.core.workers import ONE_BLAS_THREAD

KEY = "clé-de-test"
LABELS = ["a/b", "..", ".", "50% & more?#", "<b>x</b>", "a+b c", "%2F", "名前", "007"]


class Awaited:
    """An AsyncClient, called as a Client is."""

    def __init__(self, runner, client):
        self.runner, self.client = runner, client

    def __getattr__(self, name):
        return lambda *args, **kwargs: self.runner.run(getattr(self.client, name)(*args, **kwargs))


@pytest.fixture(params=["Client", "AsyncClient"])
def connect(request, monkeypatch):
    monkeypatch.delenv("EIGENFACES_API_KEY", raising=False)
    with ExitStack() as stack:

        def connect(url, **options):
            if request.param == "Client":
                return stack.enter_context(Client(url, trust_env=False, **options))
            client = Awaited(
                stack.enter_context(asyncio.Runner()), AsyncClient(url, trust_env=False, **options)
            )
            stack.callback(client.aclose)
            return client

        yield connect


@pytest.fixture(scope="module")
def service(eigen_model, tmp_path_factory):
    """With a key and low limits. A test that changes its gallery puts it back."""
    limits = ("--max-batch", 10, "--max-bytes", 500_000)
    folder = tmp_path_factory.mktemp("service")
    running = Service.start(eigen_model, *limits, folder=folder, env={"EIGENFACES_API_KEY": KEY})
    yield running
    running.stop()


@pytest.fixture
def client(connect, service):
    return connect(service.url, api_key=KEY)


@pytest.fixture
def engine(eigen_model, tmp_path):
    with (
        Engine.load(eigen_model, tmp_path / "gallery.db") as engine,
        ONE_BLAS_THREAD,
    ):  # as the service rounds
        yield engine


@pytest.fixture
def face(sample_dir):
    return sample_dir / "test/s7/9.png"


def test_it_answers_what_the_engine_answers(client, engine, face, sample_dir):
    calls = [
        ("identify", [face], {"top": 5, "neighbors": 3, "detect": False, "false_accept_rate": 0.1}),
        ("verify", [face], {"label": "s7"}),
        ("verify", [face], {"other": sample_dir / "test/s8/9.png"}),
        ("detect", [face], {}),
        ("crop", [face], {}),
        ("is_face", [face], {}),
        ("project", [face], {"k": 5}),
        ("reconstruct", [face], {"k": 10}),
        ("reconstruct_coefficients", [np.float32([900, -400])], {}),
        ("info", [], {}),
        ("mean_picture", [], {}),
        ("eigenface_picture", [2], {}),
    ]
    for name, args, options in calls:
        assert getattr(client, name)(*args, **options) == getattr(engine, name)(*args, **options), name


def test_operations(client):
    client.health()
    client.ready()
    assert "# TYPE eigenfaces_" in client.metrics()


def test_every_kind_of_picture_gives_one_answer(client, face):
    with Image.open(face) as image:
        pixels = np.asarray(image)
        forms = [
            str(face),
            face.read_bytes(),
            image,
            image.convert("RGBA"),
            pixels,
            pixels.astype("u2") * 257,
        ]
        assert [client.project(form) for form in forms] == [client.project(face)] * len(forms)


def test_batches_keep_their_order_and_their_errors(client, sample_dir):
    pictures = sorted(sample_dir.glob("test/*/*.png"))
    mixed = [b"no picture", *pictures[:70], "nowhere.png", bytes(600_000), *pictures[70:]]
    answers = client.identify_batch(iter(mixed), detect=False)
    faults = {place: type(each) for place, each in enumerate(answers) if not isinstance(each, Identification)}
    assert faults == {0: errors.PictureError, 71: errors.PictureError, 72: errors.TooLargeError}
    nearest = [each.faces[0].candidates[0].label for each in answers if isinstance(each, Identification)]
    assert sum(label == picture.parent.name for label, picture in zip(nearest, pictures, strict=True)) == 76

    (projection,) = client.project_batch(pictures[:1], k=3)
    assert projection.coefficients == pytest.approx(client.project(pictures[0], k=3).coefficients, abs=0.01)
    assert client.project_batch([]) == []
    with pytest.raises(errors.InvalidInputError, match="Put the one picture in a list"):
        client.project_batch(str(pictures[0]))


def test_awkward_labels(client, face):
    for label in LABELS:
        enrolment = client.enroll(face, label)
        assert client.identify(face).faces[0].label == label
        assert client.verify(face, label).match
        assert [each.id for each in client.all_faces(label)] == [enrolment.id]
        assert client.rename(label, label * 2) == Person(label * 2, 1)
        assert client.delete_person(label * 2) is None
    assert client.info().people == 40


def test_one_face_is_seen_and_deleted(client, face):
    enrolment = client.enroll(face, "s7")
    assert Image.open(io.BytesIO(client.face_picture(enrolment.id))).format == "PNG"
    assert client.delete_face(enrolment.id) is None
    for face_id in (enrolment.id, "", "..", "../people/s7", "a?b"):
        with pytest.raises(errors.NotFoundError):
            client.delete_face(face_id)


def test_paging_and_the_notice(connect, start_service, eigen_model, monkeypatch):
    client = connect(start_service(eigen_model).url)
    first = client.people(limit=39)
    assert client.people(after=first.next).people == [Person("s9", 8)]
    monkeypatch.setattr("eigenfaces.client.routes._LARGEST_PAGE", 30)
    assert len(client.all_people()) == 40
    assert len({each.id for each in client.all_faces()}) == 320
    assert "retrain" in client.delete_person("s9")


def test_errors_are_ours(client, face):
    with pytest.raises(errors.PictureError, match="holds no picture") as caught:
        client.identify(b"")
    assert (caught.value.kind, caught.value.status) == ("bad-picture", 400)
    with pytest.raises(errors.InvalidInputError):
        client.project(face, k=0)
    with pytest.raises(errors.InvalidInputError, match="finite"):
        client.reconstruct_coefficients([float("nan")])
    with pytest.raises(errors.NotFoundError, match="nobody"):
        client.verify(face, "nobody")
    with pytest.raises(errors.NoFaceError):
        client.enroll(np.zeros((112, 92), np.uint8), "s1")
    with pytest.raises(errors.TooLargeError):
        client.identify(bytes(30_000_000))


def test_the_key_comes_from_the_environment(connect, service, monkeypatch):
    with pytest.raises(errors.UnauthorizedError):
        connect(service.url).info()
    monkeypatch.setenv("EIGENFACES_API_KEY", KEY + "\n")
    assert connect(service.url + "/").info().people == 40


def test_nothing_listens(connect):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(UnreachableError, match=f"No answer from http://{address}"):
            connect(f"http://name:password@{address}").health()


def test_another_server_answers(connect):
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.handle_request).start()
        with pytest.raises(UnreachableError, match=r"answered 501 .* not as an Eigenfaces service"):
            connect(f"http://127.0.0.1:{other.server_port}").info()


def test_calls_may_overlap(service, sample_dir):
    pictures = [sample_dir / f"train/s{person}/1.png" for person in range(1, 21)]

    async def identify_all():
        async with AsyncClient(service.url, KEY, trust_env=False) as client:
            return await asyncio.gather(*map(client.identify, pictures))

    labels = [answer.faces[0].label for answer in asyncio.run(identify_all())]
    assert labels == [picture.parent.name for picture in pictures]


def test_importing_it_loads_nothing_heavy():
    code = "import sys, eigenfaces.client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "httpx" in loaded
    assert not loaded & {"fastapi", "cv2", "numpy", "PIL"}
