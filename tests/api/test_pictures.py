"""What the picture and model routes answer."""

import base64

import numpy as np
import pytest
from PIL import Image
from support.pictures import decoded, encoded
from support.wire import problem

WHOLE = {"left": 0, "top": 0, "width": 92, "height": 112}


def test_projection_and_reconstruction_equal_a_float64_svd(http, face, sample_dir):
    files = (sample_dir / "train").glob("*/*.png")
    faces = np.array([np.asarray(decoded(file.read_bytes()), float).ravel() for file in files])
    mean = faces.mean(axis=0)
    basis = np.linalg.svd(faces - mean, full_matrices=False)[2][:25]
    probe = np.asarray(decoded(face), float).ravel()
    coefficients = basis @ (probe - mean)
    rebuilt = mean + coefficients @ basis

    projection = http.post("/project?k=25", content=face).json()
    assert np.abs(projection["coefficients"]) == pytest.approx(np.abs(coefficients), abs=0.5)
    assert projection["residual"] == pytest.approx(np.linalg.norm(probe - rebuilt), rel=1e-3)

    answer = http.post("/reconstruct", content=face).json()
    assert answer["k"] == 25
    assert np.asarray(decoded(base64.b64decode(answer["image"]))).ravel() == pytest.approx(
        rebuilt.clip(0, 255), abs=0.6
    )
    assert answer["mse"] == pytest.approx(np.mean((probe - rebuilt) ** 2), rel=0.02)
    assert answer["psnr"] == pytest.approx(10 * np.log10(255**2 / answer["mse"]), rel=1e-3)


def test_the_nearest_person_is_right_for_76_of_the_80_test_pictures(http, sample_dir):
    def nearest(file):
        answer = http.post("/identify?detect=false", content=file.read_bytes()).json()
        return answer["faces"][0]["candidates"][0]["label"]

    assert sum(nearest(file) == file.parent.name for file in sample_dir.glob("test/*/*.png")) == 76


def test_identify_lists_distinct_people_and_the_faces_that_matched(http, face):
    answer = http.post("/identify?top=5&neighbors=3", content=face).json()
    assert answer["model"] == http.get("/model").json()["id"]
    (found,) = answer["faces"]
    assert (found["label"], found["box"]) == ("s7", WHOLE)
    assert found["distance"] <= found["threshold"]
    distances = [candidate["distance"] for candidate in found["candidates"]]
    assert distances == sorted(distances)
    assert len({candidate["label"] for candidate in found["candidates"]}) == 5
    assert found["candidates"][0]["face_id"] in {
        each["id"] for each in http.get("/faces?label=s7").json()["faces"]
    }


def test_a_request_may_ask_for_another_false_accept_rate(http, face):
    strict, lax = (
        http.post("/identify", params={"false_accept_rate": rate}, content=face).json()["faces"][0][
            "threshold"
        ]
        for rate in (0.001, 0.3)
    )
    assert strict < lax


def test_a_blank_wall_has_no_face(http):
    wall = encoded(Image.new("L", (300, 200), 128))
    assert http.post("/identify", content=wall).json()["faces"] == []
    assert http.post("/detect", content=wall).json()["faces"] == []
    for route in ("/project", "/reconstruct", "/is-face"):
        assert http.post(route, content=wall).json()["box"] is None
    verdict = http.post("/is-face?detect=false", content=wall).json()
    assert not verdict["is_face"]
    assert verdict["score"] > verdict["threshold"]
    assert len(http.post("/identify?detect=false", content=wall).json()["faces"]) == 1
    problem(http.post("/faces?label=NAME", content=wall), 422, "no-face")
    problem(http.post("/verify?label=s7", content=wall), 422, "no-face")


@pytest.mark.parametrize("size", [(1, 1), (1, 50_000), (50_000, 1), (2, 3)])
@pytest.mark.parametrize("route", ["/identify", "/project", "/reconstruct", "/is-face", "/detect", "/crop"])
def test_odd_shapes_are_answered(http, size, route):
    for detect in (True, False):
        assert (
            http.post(route, params={"detect": detect}, content=encoded(Image.new("L", size))).status_code
            == 200
        )


def test_counts_past_the_model_are_cut_down(http, face):
    assert http.post(f"/project?k={10**30}", content=face).json()["k"] == 50
    assert http.post("/reconstruct?k=400", content=face).json()["k"] == 50
    answer = http.post(f"/identify?top={10**30}&neighbors={10**30}", content=face).json()
    assert len(answer["faces"][0]["candidates"]) == http.get("/model").json()["people"]


@pytest.mark.parametrize(
    "query",
    [
        "project?k=0",
        "reconstruct?k=-1",
        "project?k=two",
        "project?k=",
        "identify?top=0",
        "is-face?detect=maybe",
    ]
    + [f"identify?false_accept_rate={rate}" for rate in ("0", "1", "nan", "inf")],
)
def test_a_bad_parameter_is_named(http, face, query):
    name = query.split("?")[1].split("=")[0]
    assert f"'{name}' should be" in problem(http.post(f"/{query}", content=face), 422, "invalid-input")


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("image/png", "image/png"),
        ("image/*", "image/png"),
        ("image/png, */*", "image/png"),
        ("application/json; q=0.5, image/png", "image/png"),
        ("application/json, image/png;q=0.9", "application/json"),
        ("image/png;q=0.0", "application/json"),
        ("*/*", "application/json"),
    ],
)
def test_reconstruct_obeys_accept(http, face, accept, media_type):
    assert (
        http.post("/reconstruct", content=face, headers={"Accept": accept}).headers["content-type"]
        == media_type
    )


def test_coefficients_rebuild_what_their_picture_does(http, face):
    coefficients = http.post("/project?k=40", content=face).json()["coefficients"]
    answer = http.post("/reconstruct", json={"coefficients": coefficients}).json()
    assert (answer["k"], answer["mse"], answer["psnr"]) == (40, None, None)
    png = http.post("/reconstruct?k=40", content=face, headers={"Accept": "image/png"}).content
    assert np.array_equal(decoded(base64.b64decode(answer["image"])), decoded(png))
    assert http.post("/reconstruct?k=3", json={"coefficients": coefficients}).json()["k"] == 3


@pytest.mark.parametrize(
    "values",
    ["NaN", "-Infinity", "1e999", "1e300", "9" * 400, '"1"', "true", "null", "[1]", ",".join(["1"] * 51)],
    ids=lambda values: values[:10],
)
def test_unusable_coefficients_are_refused(http, values):
    detail = problem(
        http.post("/reconstruct", content=f'{{"coefficients": [{values}]}}'), 422, "invalid-input"
    )
    assert "coefficient" in detail.lower()


def test_verify(http, face, other_face, sample_dir):
    assert http.post("/verify?label=s7", content=face).json()["match"] is True
    assert http.post("/verify?label=s21", content=face).json()["match"] is False
    assert http.post("/verify", files={"image": face, "other": face}).json()["match"] is True
    assert http.post("/verify", files={"image": face, "other": other_face}).json()["match"] is False
    problem(http.post("/verify?label=nobody", content=face), 404, "not-found")
    problem(http.post("/verify", content=face), 422, "invalid-input")
    problem(http.post("/verify?label=s7", files={"image": face, "other": face}), 422, "invalid-input")


@pytest.mark.parametrize(("good", "bad"), [("image", "other"), ("other", "image")])
def test_verify_says_which_picture_is_bad(http, face, good, bad):
    for broken in (b"junk", face[:2000]):
        detail = problem(http.post("/verify", files={good: face, bad: broken}), 400, "bad-picture")
        assert bad in detail
        assert good not in detail.split(":")[0]


@pytest.mark.parametrize("route", ["/identify", "/project"])
def test_a_batch_answers_in_order_with_a_problem_in_each_bad_place(http, face, other_face, route):
    pictures = {"a.png": face, "Café.png": face[:2000], "c.png": other_face}
    files = [("image", each) for each in pictures.items()]
    first, second, third = http.post(f"{route}/batch?top=2&k=2", files=files).json()["results"]
    assert first == http.post(f"{route}?top=2&k=2", content=face).json()
    assert third == http.post(f"{route}?top=2&k=2", content=other_face).json()
    assert (second["status"], second["index"], second["filename"]) == (400, 1, "Café.png")
    assert second["detail"].startswith("Picture 2 of 3 (Café.png): ")

    images = ["?", None, base64.b64encode(face).decode()]
    results = http.post(f"{route}/batch?top=2&k=2", json={"images": images}).json()["results"]
    assert [results[0]["index"], results[1]["index"], results[2]] == [0, 1, first]
    assert http.post(f"{route}/batch", json={"images": []}).json() == {"results": []}
    problem(http.post(f"{route}/batch", json={}), 400, "bad-request")


def test_the_model_and_its_pictures(http, face):
    model = http.get("/model").json()
    shape = [model[name] for name in ("matcher", "width", "height", "channels", "components")]
    assert shape == ["eigen", 92, 112, 1, 50]
    assert model["explained_variance_ratio"][:3] == pytest.approx([0.18136, 0.12717, 0.06928], abs=1e-5)
    for path in ("/model/mean", "/model/eigenfaces/1", "/model/eigenfaces/50"):
        assert decoded(http.get(path).content).size == (92, 112)
    problem(http.get("/model/eigenfaces/51"), 404, "not-found")
    problem(http.get("/model/eigenfaces/0"), 422, "invalid-input")
    assert np.array_equal(decoded(http.post("/crop", content=face).content), decoded(face))
