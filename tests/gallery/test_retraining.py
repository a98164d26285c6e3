"""The gallery outlives the model."""

from contextlib import closing

import pytest
from support.toy_gallery import Toy, contents, digest, id_of

from eigenfaces.errors import NotFoundError
from eigenfaces.gallery.stores import open_store

MODEL = Toy({1: "s1", 2: "s1", 3: "s2", 4: "s2"})


@pytest.fixture
def gallery(opened, location):
    return opened(MODEL, location)


@pytest.fixture
def retrained(opened, location):
    return lambda labels: opened(Toy(labels, "second"), location)


def test_a_model_of_another_kind_takes_over_and_embeds_each_face_once(gallery, opened, location):
    ids = gallery.add([MODEL.face(picture, f"p{picture}") for picture in range(10, 310)])
    other = Toy({}, "other", "euclidean", 7)
    for _ in range(2):
        match = opened(other, location).search(other.vector(20)).chosen
        assert (match.face_id, match.distance) == (ids[10][0], 0)
    assert sorted(other.embedded) == list(range(10, 310))


def test_replicas_on_different_models_share_enrolments(gallery, opened, location):
    other = Toy({}, "other", "euclidean", 7)
    replica = opened(other, location)
    replica.add([other.face(10, "s3")])
    gallery.add([MODEL.face(11, "s4")])
    assert gallery.search(MODEL.vector(10)).chosen.distance == pytest.approx(0, abs=1e-4)
    assert replica.search(other.vector(11)).chosen.distance == 0


def test_only_the_last_two_models_keep_vectors(gallery, opened, location):
    gallery.add([MODEL.face(10, "s3")])
    for name in "abc":
        opened(Toy({}, name), location)
    with closing(open_store(location)) as store, store.reading() as session:
        assert sorted(session.run("SELECT model FROM eigenfaces_vectors")) == [("b",), ("c",)]
    assert gallery.search(MODEL.vector(10)).chosen.label == "s3"


def test_a_corrected_label_and_a_removed_photo_take_effect(gallery, retrained):
    gallery.rename("s1", "one")
    gallery.rename("s2", "two")
    assert contents(retrained({1: "s1", 2: "s2", 3: "s2"})) == {1: "one", 2: "two", 3: "two"}
    assert contents(retrained({1: "s1", 2: "s3"})) == {1: "one", 2: "s3"}


def test_new_photos_follow_a_chain_of_renames(gallery, retrained):
    gallery.rename("s1", "a")
    gallery.rename("a", "b")
    assert contents(retrained({5: "s1", 6: "a"})) == {5: "b", 6: "a"}


@pytest.mark.parametrize(
    ("first", "second"), [("s1", "s2"), ("s2", "s1")], ids=["folders-kept", "folders-swapped-too"]
)
def test_a_swap_holds(gallery, retrained, first, second):
    for old, new in (("s1", "spare"), ("s2", "s1"), ("spare", "s2")):
        gallery.rename(old, new)
    found = contents(retrained({1: first, 2: first, 5: first, 3: second, 4: second, 6: second}))
    assert found == {1: "s2", 2: "s2", 5: "s2", 3: "s1", 4: "s1", 6: "s1"}


def test_a_freed_name_can_be_someone_elses(gallery, retrained):
    gallery.rename("s1", "one")
    gallery.add([MODEL.face(10, "s1")])
    gallery.rename("s1", "ten")
    gallery.add([MODEL.face(11, "s1")])
    gallery.delete_person("s1")
    assert contents(retrained({1: "s1", 5: "s1"})) == {1: "one", 5: "one", 10: "ten"}


def test_a_mistaken_name_does_not_capture_its_real_owner(gallery, retrained):
    gallery.add([MODEL.face(10, "s3")])
    gallery.rename("s3", "s4")
    assert contents(retrained({5: "s3"})) == {5: "s3", 10: "s4"}
    assert contents(retrained({5: "s3", 10: "s3"})) == {
        5: "s4",
        10: "s4",
    }  # this folder is the enrolled person's


def test_a_deleted_person_stays_deleted_until_enrolled_again(gallery, retrained):
    gallery.delete_person("s1")
    later = retrained({1: "s1", 2: "s1", 5: "s1", 3: "s2"})
    assert contents(later) == {3: "s2"}
    later.add([Toy(name="second").face(10, "s1")])
    assert contents(later) == {3: "s2", 5: "s1", 10: "s1"}


def test_deleting_after_a_rename_covers_both_names(gallery, retrained):
    gallery.rename("s1", "one")
    gallery.delete_person("one")
    later = retrained({1: "elsewhere", 5: "s1", 6: "one"})
    assert contents(later) == {}
    gallery.add([MODEL.face(10, "one")])
    assert contents(later) == {5: "one", 6: "one", 10: "one"}


def test_renaming_onto_a_deleted_name_revives_nobody(gallery, retrained):
    gallery.delete_person("s1")
    gallery.rename("s2", "s1")
    assert contents(retrained({1: "s1", 5: "s1", 3: "s2"})) == {3: "s1"}


def test_a_deleted_enrolment_is_not_brought_back_by_training(gallery, retrained):
    gallery.add([MODEL.face(10, "s3"), MODEL.face(11, "s1")])
    gallery.delete_person("s3")
    gallery.delete_face(id_of(gallery, 11))
    assert contents(retrained({10: "s3", 12: "s3", 11: "s1", 1: "s1"})) == {1: "s1"}


def test_deleting_someones_every_face_does_not_bar_their_new_photos(gallery, retrained):
    gallery.delete_face(digest(1))
    gallery.delete_face(digest(2))
    assert contents(retrained({1: "s1", 5: "s1"})) == {5: "s1"}


def test_a_picture_both_enrolled_and_trained_on_counts_once(gallery, retrained):
    [(face_id, _)] = gallery.add([MODEL.face(10, "s3")])
    later = retrained({10: "s3"})
    assert [face.id for face in later.faces().faces] == [face_id]
    assert later.delete_face(face_id) is True
    assert later.counts() == (0, 0)


def test_the_name_of_someone_no_longer_trained_on_can_still_be_erased(gallery, retrained):
    gallery.rename("s1", "one")
    later = retrained({3: "s2"})
    assert later.delete_person("one") is False
    with pytest.raises(NotFoundError):
        later.delete_person("one")
    assert contents(gallery) == {3: "s2", 4: "s2"}
