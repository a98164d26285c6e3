"""Enrolling, listing, renaming and deleting under one model, in both stores."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from support.toy_gallery import Toy, contents, crop, digest, id_of

from eigenfaces.core.answers import Person
from eigenfaces.errors import ConflictError, InvalidInputError, NotFoundError
from eigenfaces.gallery import schema

MODEL = Toy({1: "s1", 2: "s1", 3: "s2"})


@pytest.fixture
def gallery(opened, location):
    return opened(MODEL, location)


def test_training_and_enrolled_faces_are_one_gallery(gallery):
    [(face_id, new)] = gallery.add([MODEL.face(4, "s2")])
    assert new
    assert gallery.counts() == (2, 4)
    assert {face.id: face.source for face in gallery.faces("s2").faces} == {
        digest(3): "training",
        face_id: "enrolled",
    }
    for picture in (3, 4):
        match = gallery.search(MODEL.vector(picture)).chosen
        assert (match.label, match.faces, match.enrolled) == ("s2", 2, 1)
        assert gallery.picture(match.face_id) == crop(picture)


def test_another_worker_sees_each_write_at_once(gallery, opened, location):
    other = opened(MODEL, location)
    [(face_id, _)] = gallery.add([MODEL.face(4, "s3")])
    assert other.search(MODEL.vector(4)).chosen.face_id == face_id
    other.rename("s3", "s4")
    assert gallery.search(MODEL.vector(4)).chosen.label == "s4"
    gallery.delete_face(face_id)
    assert contents(other) == MODEL.labels


def test_a_known_picture_adds_nothing(gallery):
    first = gallery.add([MODEL.face(1, "s1"), MODEL.face(4, "s1"), MODEL.face(4, "s1")])
    assert first == [(digest(1), False), (first[1][0], True), (first[1][0], False)]
    assert gallery.add([MODEL.face(4, "s1")]) == [(first[1][0], False)]
    assert gallery.counts() == (2, 4)


@pytest.mark.parametrize("picture", [1, 4, 5], ids=["trained", "enrolled", "same-batch"])
def test_a_picture_belongs_to_one_person_and_a_refused_batch_adds_nothing(gallery, picture):
    gallery.add([MODEL.face(4, "s1")])
    with pytest.raises(ConflictError, match="already a face of 's1', so it cannot be 's2' too"):
        gallery.add([MODEL.face(5, "s1"), MODEL.face(picture, "s2")])
    assert gallery.counts() == (2, 4)


def test_a_deleted_picture_can_be_enrolled_again_as_anyone(gallery):
    assert gallery.delete_face(digest(1)) is True
    assert gallery.add([MODEL.face(1, "s2")])[0][1]
    assert contents(gallery) == {1: "s2", 2: "s1", 3: "s2"}
    assert gallery.delete_face(id_of(gallery, 1)) is True
    assert contents(gallery) == {2: "s1", 3: "s2"}


def test_deleting_says_whether_the_model_still_holds_them(gallery):
    gallery.add([MODEL.face(4, "s3"), MODEL.face(5, "s3"), MODEL.face(6, "s2")])
    assert gallery.delete_face(id_of(gallery, 4)) is False
    assert gallery.delete_person("s3") is False
    gallery.delete_face(digest(3))
    assert gallery.delete_person("s2") is True
    assert contents(gallery) == {1: "s1", 2: "s1"}


def test_renaming_onto_someone_merges_them(gallery):
    gallery.add([MODEL.face(4, "s1")])
    assert gallery.rename("s1", "s1") == Person("s1", 3)
    assert gallery.rename("s1", "s2") == Person("s2", 4)
    assert gallery.people().people == [Person("s2", 4)]


@pytest.mark.parametrize(
    "label", ["007", "NA", "a/b?c=[d]#", "'; DROP TABLE x; -- %s ?", "名前", "اسم", "🙂", "x" * 200]
)
def test_labels_stay_text(gallery, opened, location, label):
    gallery.add([MODEL.face(4, label)])
    gallery.rename("s2", label)
    assert contents(opened(MODEL, location)) == {1: "s1", 2: "s1", 3: label, 4: label}


def test_both_unicode_forms_reach_one_person(gallery):
    gallery.add([MODEL.face(4, "e\u0301"), MODEL.face(5, " \u00e9 ")])
    assert gallery.search(MODEL.vector(1), label="e\u0301").chosen.faces == 2
    assert gallery.rename("e\u0301", "s3") == Person("s3", 2)


def test_pages_cover_everything_once(gallery):
    gallery.add([MODEL.face(picture, f"p{picture % 7}") for picture in range(10, 31)])
    for listing, field in ((gallery.faces, "faces"), (gallery.people, "people")):
        pages = [listing(limit=3)]
        while pages[-1].next:
            pages.append(listing(after=pages[-1].next, limit=3))
        assert [item for page in pages for item in getattr(page, field)] == getattr(listing(), field)
        assert len(getattr(pages[-1], field)) == 3
    assert gallery.faces("nobody").faces == []


def test_the_unknown_is_not_found(gallery):
    gallery.add([MODEL.face(4, "s3")])
    for call in (gallery.picture, gallery.delete_face):
        with pytest.raises(NotFoundError, match="no face with the id 'x'"):
            call("x")
    for call in (
        gallery.delete_person,
        lambda x: gallery.rename(x, "y"),
        lambda x: gallery.search(MODEL.vector(1), label=x),
    ):
        with pytest.raises(NotFoundError, match="Nobody in the gallery is called 'x'"):
            call("x")


def test_bad_input_is_refused(gallery):
    for call in (
        lambda: gallery.add([MODEL.face(4, " ")]),
        lambda: gallery.add([replace(MODEL.face(4, "s1"), vector=np.full(48, np.nan))]),
        lambda: gallery.rename("s1", "x" * 201),
        lambda: gallery.search(MODEL.vector(1), top=0),
        lambda: gallery.faces(limit=0),
    ):
        with pytest.raises(InvalidInputError):
            call()
    assert contents(gallery) == MODEL.labels


def test_a_worker_that_fell_far_behind_reads_everything_again(gallery, opened, location, monkeypatch):
    monkeypatch.setattr(schema, "KEPT_REVISIONS", 2)
    gallery.add([MODEL.face(4, "s3")])
    idle = opened(MODEL, location)
    gallery.delete_person("s3")
    gallery.rename("s1", "s4")
    gallery.add([MODEL.face(5, "s5")])
    assert contents(idle) == {1: "s4", 2: "s4", 3: "s2", 5: "s5"}


def test_threads_and_workers_at_once_lose_nothing(opened, location):
    with ThreadPoolExecutor(6) as pool:
        workers = list(pool.map(lambda _: opened(MODEL, location), range(3)))

        def client(number):
            for picture in range(100 * number, 100 * number + 12):
                here, there = workers[picture % 3], workers[(picture + 1) % 3]
                [(face_id, _)] = here.add([MODEL.face(picture, f"p{picture}")])
                assert there.search(MODEL.vector(picture)).chosen.face_id == face_id
                if picture % 2:
                    there.delete_person(f"p{picture}")
                    assert here.search(MODEL.vector(picture)).chosen.face_id != face_id

        list(pool.map(client, range(1, 7)))
    kept = {
        picture: f"p{picture}"
        for number in range(1, 7)
        for picture in range(100 * number, 100 * number + 12, 2)
    }
    assert [contents(worker) for worker in workers] == [MODEL.labels | kept] * 3
