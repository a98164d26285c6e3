"""Enrolling, listing, renaming and deleting over HTTP."""

import base64
from urllib.parse import quote

import pytest
from support.pictures import decoded
from support.wire import named, problem

LABELS = ["a/b", "/a/", "a/../b", "who?", "100%", "%2F", "a+b c", "#1&x=y", "<b>x</b>", "...", "007", "a\\b"]
LABELS += ["名前", "اسم", "Café 🙂", "'; DROP TABLE faces; --"]


def pages(http, path, **params):
    while True:
        page = http.get(path, params=params).json()
        yield page[path.strip("/")]
        if page["next"] is None:
            return
        params["after"] = page["next"]


@pytest.mark.parametrize("label", LABELS)
def test_every_route_reaches_any_label(http, face, label):
    query, path = {"label": label}, f"/people/{quote(label, safe='')}"
    enrolled = http.post("/faces", params=query, content=face)
    assert (enrolled.status_code, enrolled.json()["label"]) == (201, label)
    assert [each["id"] for each in http.get("/faces", params=query).json()["faces"]] == [
        enrolled.json()["id"]
    ]
    assert http.post("/verify", params=query, content=face).json()["match"]
    assert http.patch(path, json={"label": "NAME"}).json() == {"label": "NAME", "faces": 1}
    assert http.patch("/people/NAME", json=query).json() == {"label": label, "faces": 1}
    assert http.delete(path).status_code == 204
    problem(http.delete(path), 404, "not-found")


def test_labels_that_no_path_can_hold_go_in_the_query(http, face):
    assert http.post("/faces?label=.", content=face).status_code == 201
    assert http.patch("/people?label=.", json={"label": ".."}).json() == {"label": "..", "faces": 1}
    assert http.delete("/people?label=..").status_code == 204
    for path in ("/people", "/people/", "/people?label="):
        problem(http.delete(path), 422, "invalid-input")


def test_both_unicode_forms_name_one_person(http, face):
    decomposed = "Cafe\u0301"
    assert http.post("/faces", params={"label": decomposed}, content=face).json()["label"] == "Café"
    assert len(http.get("/faces", params={"label": decomposed}).json()["faces"]) == 1
    assert http.post("/verify", params={"label": decomposed}, content=face).json()["match"]
    assert http.delete(f"/people/{decomposed}").status_code == 204


@pytest.mark.parametrize(
    "query",
    ["", "label=", "label=%20", "label=a%0Ab", "label=%00", "label=%FF", "label=" + "x" * 201],
    ids=lambda query: query[:12],
)
def test_an_unusable_label_is_refused(http, face, query):
    problem(http.post(f"/faces?{query}", content=face), 422, "invalid-input")


@pytest.mark.parametrize(
    "body", ["", "{}", '{"label": 7}', '{"label": ""}', r'{"label": "\ud800"}', r'{"label": "a\nb"}']
)
def test_an_unusable_new_name_is_refused(http, body):
    problem(http.patch("/people/s1", content=body), 422, "invalid-input")


def test_enrolling_one_picture_in_three_forms_stores_it_once(http, face):
    answers = [
        http.post("/faces?label=NAME", content=face).json(),
        http.post("/faces", data={"label": "NAME"}, files={"image": face}).json(),
        http.post("/faces?label=NAME", json={"image": base64.b64encode(face).decode()}).json(),
    ]
    assert [answer["new"] for answer in answers] == [True, False, False]
    (face_id,) = {answer["id"] for answer in answers}
    picture = http.get(f"/faces/{face_id}/image")
    assert decoded(picture.content).format == "PNG"
    assert picture.headers["cache-control"] == "no-store"

    deleted = http.delete(f"/faces/{face_id}")
    assert deleted.status_code == 204
    assert "eigenfaces-notice" not in deleted.headers
    problem(http.get(f"/faces/{face_id}/image"), 404, "not-found")
    problem(http.delete(f"/faces/{face_id}"), 404, "not-found")


def test_pages_hold_everything_once(http):
    faces = list(pages(http, "/faces"))
    assert [len(page) for page in faces] == [100, 100, 100, 20]
    assert len({each["id"] for page in faces for each in page}) == 320
    people = [person for page in pages(http, "/people", limit=7) for person in page]
    assert sorted(people, key=lambda person: int(person["label"][1:])) == [
        {"label": f"s{number}", "faces": 8} for number in range(1, 41)
    ]
    problem(http.get("/faces?limit=1001"), 422, "invalid-input")


def test_deleting_what_was_trained_on_says_so_and_outlasts_a_restart(
    start_service, eigen_model, face, tmp_path
):
    first = start_service(eigen_model, "--gallery", tmp_path / "people.db")
    face_id = first.http.get("/faces?label=s1").json()["faces"][0]["id"]
    for path in (f"/faces/{face_id}", "/people/s7"):
        assert "--exclude" in first.http.delete(path).headers["eigenfaces-notice"]
    first.stop()

    second = start_service(eigen_model, "--gallery", tmp_path / "people.db")
    model = second.http.get("/model").json()
    assert (model["people"], model["faces"]) == (39, 311)
    assert named(second.http.post("/identify", content=face)) != "s7"


def test_a_running_service_is_backed_up_and_restored(start_service, run_cli, eigen_model, face, tmp_path):
    where = ["--gallery", tmp_path / "people.db"]
    http = start_service(eigen_model, *where).http
    http.post("/faces?label=NAME", content=face)
    assert run_cli("backup", tmp_path / "copy.db", *where).returncode == 0
    http.delete("/people/NAME")
    assert named(http.post("/identify", content=face)) == "s7"
    assert run_cli("restore", tmp_path / "copy.db", *where).returncode == 0
    assert named(http.post("/identify", content=face)) == "NAME"


def test_a_damaged_gallery_makes_the_service_unready(start_service, eigen_model, face, tmp_path):
    gallery = tmp_path / "people.db"
    http = start_service(eigen_model, "--gallery", gallery).http
    http.post("/faces?label=NAME", content=face)
    sound = gallery.read_bytes()
    gallery.write_bytes(b"junk" * 1000)
    problem(http.get("/ready"), 503, "gallery-unavailable")
    assert "damaged" in problem(http.post("/identify", content=face), 503, "gallery-unavailable")
    assert http.get("/health").status_code == 200
    gallery.write_bytes(sound)
    assert named(http.post("/identify", content=face)) == "NAME"
