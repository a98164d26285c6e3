"""Finding and framing faces, in training and afterwards."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from support.scenes import crop, holds, portrait, scene, write_albums

from eigenfaces import Engine
from eigenfaces.core.limits import Limits
from eigenfaces.datasets.find import find_pictures
from eigenfaces.errors import DatasetError, NoFaceError, SeveralFacesError, TooLargeError
from eigenfaces.imaging.decode import open_picture
from eigenfaces.imaging.detect import DETECTOR
from eigenfaces.training.contact_sheet import contact_sheet
from eigenfaces.training.faces import read_probes


@pytest.fixture(scope="module")
def household(trained, tmp_path_factory):
    folder = write_albums(tmp_path_factory.mktemp("photos"), (1, 2, 3), range(1, 6))
    scene((1, 6, 400, 120, 1.1, 0), (20, 1, 220, 190, 1.6, 0)).save(folder / "s1" / "with a bystander.png")
    Image.new("L", (300, 200), 90).save(folder / "s2" / "wall.png")
    return trained(folder)


def test_training_tells_photos_from_crops(household, trained, tmp_path):
    engine, faces = household
    assert engine.info().detect
    assert "are photos" in faces.notes[-1]
    engine, faces = trained(write_albums(tmp_path, (1, 2), (1, 2), crop))
    assert (engine.info().detect, engine.info().width, engine.info().height) == (False, 92, 112)
    assert "ready crops" in faces.notes[-1]


def test_a_photo_without_a_face_is_named_and_skipped(household):
    assert [(entry.name, entry.reason) for entry in household[1].skipped] == [
        ("s2/wall.png", "No face was found in it.")
    ]


def test_the_folders_person_is_taken_and_not_the_larger_bystander(household):
    engine, faces = household
    chosen = faces.pixels[faces.names.index("s1/with a bystander.png")].astype(float)
    own, other = (open_picture(engine.crop(portrait(*who))).pixels() for who in ((1, 6), (20, 1)))
    assert np.abs(chosen - own).mean() < 0.5 * np.abs(chosen - other).mean()


def test_serving_frames_a_photo_exactly_as_training_did(household):
    engine, faces = household
    served = open_picture(engine.crop(portrait(2, 3))).pixels()
    assert np.array_equal(served, faces.pixels[faces.names.index("s2/3.png")])


def test_every_face_is_answered_the_most_prominent_first(household):
    photo = scene((30, 1, 60, 80, 0.7, 0), (2, 7, 240, 190, 1.6, 0), (3, 7, 410, 250, 1.0, 0))
    faces = household[0].identify(photo).faces
    assert [face.label for face in faces] == ["s2", "s3", None]
    assert holds(faces[0].box, 240, 190) and holds(faces[1].box, 410, 250) and holds(faces[2].box, 60, 80)
    assert household[0].project(photo).box == faces[0].box


@pytest.mark.parametrize("degrees", [-20, -10, 10, 20])
def test_tilted_heads_are_found_and_named(household, degrees):
    assert [household[0].identify(portrait(n, 7, degrees)).faces[0].label for n in (2, 3)] == ["s2", "s3"]


def test_a_box_stays_inside_the_picture(household):
    [face] = household[0].detect(scene((1, 1, 45, 305, 1.3, 0))).faces
    assert face.box.left >= 0 and face.box.top + face.box.height <= 360 and holds(face.box, 45, 305)


def test_a_photo_model_answers_a_ready_crop(household):
    assert household[0].identify(crop(2, 7)).faces[0].label == "s2"


def test_a_crop_model_answers_photos(default_model, tmp_path):
    with Engine.load(default_model, tmp_path / "gallery.db") as engine:
        answers = [engine.identify(portrait(person, 9)).faces[0] for person in range(1, 41)]
    assert sum(face.candidates[0].label == f"s{person}" for person, face in enumerate(answers, 1)) >= 38
    assert sum(face.label is not None for face in answers) > 20
    assert all(face.label in (None, f"s{person}") for person, face in enumerate(answers, 1))
    assert all(holds(face.box, 265, 180) and face.box.width < 200 for face in answers)


def test_a_ready_crop_is_not_scanned(default_model, tmp_path):
    cascades = vars(DETECTOR._threads)  # each is loaded on its first use
    cascades.clear()
    with Engine.load(default_model, tmp_path / "gallery.db") as engine:
        assert all(engine.identify(crop(n, picture)).faces for n in range(1, 41) for picture in (9, 10))
        assert "alt2" not in cascades
        engine.identify(portrait(1, 9))
        assert "alt2" in cascades


@pytest.mark.parametrize("size", [(1, 1), (1, 50_000), (19, 300), (20, 20), (3000, 21)])
def test_odd_shapes_have_no_face(household, size):
    noise = np.random.default_rng(0).integers(0, 256, size[::-1], np.uint8)
    assert household[0].identify(noise).faces == []
    assert household[0].project(noise).box is None


def test_a_face_in_a_very_long_panorama_is_named(household):
    [face] = household[0].identify(scene((2, 7, 16_000, 700, 11, 0), size=(33_000, 1400))).faces
    assert face.label == "s2" and holds(face.box, 16_000, 700)


def test_too_many_faces_are_refused(household, tmp_path):
    photo = scene(*((n, 1, 110 * n - 40, 180, 1, 0) for n in range(1, 5)))
    engine = Engine(household[0].model, tmp_path / "gallery.db", Limits(max_faces=3))
    with engine, pytest.raises(TooLargeError, match="--max-faces"):
        engine.detect(photo)


def test_enrolment_needs_one_clear_subject(household):
    with pytest.raises(SeveralFacesError):
        household[0].enroll(scene((7, 1, 140, 180, 1.2, 0), (8, 1, 340, 180, 1.2, 0)), "s7")
    with pytest.raises(NoFaceError):
        household[0].enroll(scene(), "s7")


def test_the_contact_sheet_has_a_tile_for_each_face(household):
    sheet = open_picture(contact_sheet(household[1]))
    assert (sheet.width, sheet.height) == (10 * 110 + 6, 2 * 136 + 6)


def test_the_contact_sheet_tells_labels_in_any_script_apart(household):
    face = household[1].take(np.array([0]))
    labels = ["é", "ë", "ж", "ю", "李", "明"]
    assert len({contact_sheet(replace(face, labels=[label])) for label in labels}) == len(labels)


def test_a_set_without_faces_says_what_to_do(trained, tmp_path):
    write_albums(tmp_path, (1, 2), (1, 2), lambda person, picture: scene(size=(90 + person, 90 + picture)))
    with pytest.raises(DatasetError, match="--no-detect"):
        trained(tmp_path, detect=True)


def test_enrolling_a_training_photo_does_not_file_its_bystander_under_the_label(trained, tmp_path):
    folder = write_albums(tmp_path, (1, 2), range(1, 4))
    scene((1, 6, 400, 120, 1.1, 0), (20, 1, 220, 190, 1.6, 0)).save(photo := folder / "s1" / "two.png")
    enrolment = trained(folder)[0].enroll(photo, "s1")
    assert not enrolment.new and holds(enrolment.box, 400, 120)


def test_evaluation_finds_the_face_in_a_photo_of_the_crops_shape(trained, tmp_path):
    engine, faces = trained(write_albums(tmp_path / "crops", (1, 2), (1, 2), crop))
    photos = write_albums(
        tmp_path / "photos", [1], [3], lambda *who: scene((*who, 150, 180, 1.2, 0), size=(300, 360))
    )
    [probe] = read_probes(find_pictures(photos), faces).pixels
    assert np.array_equal(probe, open_picture(engine.crop(photos / "s1" / "3.png")).pixels())
