"""Matchers, the face check and "unknown", on people whom training did not see."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from support.scenes import crop, scene, write_albums

from eigenfaces.errors import ConflictError, DatasetError, InvalidInputError

KNOWN, STRANGERS = range(1, 31), range(31, 41)


@pytest.fixture(scope="module")
def thirty(tmp_path_factory):
    return write_albums(tmp_path_factory.mktemp("thirty"), KNOWN, range(1, 6), crop)


@pytest.fixture(scope="module")
def engine(trained, thirty):
    return trained(thirty, prior=False)[0]


def named_rightly(engine, people, **options):
    answers = [(n, engine.identify(crop(n, at), **options).faces) for n in people for at in range(6, 11)]
    return np.mean([bool(faces) and faces[0].label == f"s{n}" for n, faces in answers])


def strangers_named(engine, people=STRANGERS, **options):
    answers = [engine.identify(crop(n, at), detect=False, **options) for n in people for at in range(1, 11)]
    return np.mean([answer.faces[0].label is not None for answer in answers])


def test_known_people_are_named_and_strangers_are_not(engine):
    assert engine.info().matcher == "texture"
    assert named_rightly(engine, KNOWN) >= 0.85
    assert strangers_named(engine) <= 0.03


def test_a_request_may_ask_for_another_rate(engine):
    assert 0.15 <= strangers_named(engine, false_accept_rate=0.5) <= 0.7
    assert named_rightly(engine, KNOWN, false_accept_rate=1e-6) < named_rightly(engine, KNOWN)


@pytest.mark.parametrize("matcher", ["eigen", "fisher"])
def test_the_classic_matchers_are_calibrated_too(trained, thirty, matcher):
    engine, _ = trained(thirty, prior=False, matcher=matcher)
    assert engine.info().matcher == matcher
    assert named_rightly(engine, KNOWN) >= 0.3
    assert strangers_named(engine) <= 0.03


def test_the_face_check_passes_other_people_and_no_blank_or_gradient(engine):
    assert np.mean([engine.is_face(crop(n, at)).is_face for n in STRANGERS for at in range(1, 11)]) >= 0.95
    y, x = np.mgrid[0:1:112j, 0:1:92j]
    noise = np.random.default_rng(0).random(x.shape)
    for plain in (0 * x, 0 * x + 0.5, 0 * x + 1, x, y, 1 - y, (x + y) / 2, np.hypot(x - 0.5, y - 0.5), noise):
        verdict = engine.is_face(plain)
        assert not verdict.is_face and verdict.threshold < verdict.score <= 1
        assert engine.identify(plain).faces == []


@pytest.mark.parametrize("matcher", ["auto", "eigen", "fisher"])
@pytest.mark.parametrize(("people", "pictures"), [(1, 5), (3, 1), (2, 3)])
def test_tiny_households_train_and_err_towards_unknown(trained, tmp_path, matcher, people, pictures):
    folder = write_albums(tmp_path, range(1, people + 1), range(1, pictures + 1), crop)
    engine, _ = trained(folder, prior=False, matcher=matcher)
    assert engine.identify(crop(1, 1)).faces[0].label == "s1"
    assert strangers_named(engine) <= 0.03
    assert "too few" in " ".join(engine.model.notes)
    assert np.mean([engine.is_face(crop(n, 1)).is_face for n in range(4, 41)]) >= 0.9


def test_a_pair_trains_where_one_has_two_pictures_and_the_other_many(trained, tmp_path):
    """They differ only in brightness, so that texture is not the best and has to be compared."""

    def dimmed(person, picture):
        face = crop(1, picture) if picture <= 10 else ImageOps.mirror(crop(1, picture - 10))
        return face.point(lambda grey: grey // 8 + 60 * person)

    write_albums(tmp_path, [1], (1, 2), dimmed)
    engine, _ = trained(write_albums(tmp_path, [2], range(1, 21), dimmed), prior=False, detect=False)
    assert "eigen 100.0%" in engine.model.notes[0]


@pytest.mark.parametrize("prior", [True, False])
def test_one_picture_trains(trained, tmp_path, prior):
    mirrored = ImageOps.mirror(crop(1, 1))  # the sample's own picture would turn the prior off
    engine, _ = trained(write_albums(tmp_path, [1], [1], lambda *_: mirrored), prior=prior)
    assert "bundled sample's" not in " ".join(engine.model.notes)
    assert engine.identify(mirrored).faces[0].label == "s1"
    assert strangers_named(engine) <= 0.03
    assert (engine.project(crop(2, 1)).k, engine.reconstruct(mirrored).mse) == (0, 0)


@pytest.mark.parametrize("matcher", ["eigen", "fisher"])
@pytest.mark.parametrize("center", [True, False])
def test_the_classic_matchers_refuse_one_picture(trained, tmp_path, matcher, center):
    with pytest.raises(DatasetError, match="needs two different pictures"):
        trained(write_albums(tmp_path, [1], [1], crop), prior=False, matcher=matcher, center=center)


def test_the_rate_holds_as_one_person_grows_to_thirty(trained, tmp_path):
    engine, _ = trained(write_albums(tmp_path, [1], range(1, 6), crop), prior=False)
    for person in KNOWN[1:]:
        for picture in range(1, 6):
            engine.enroll(crop(person, picture), f"s{person}", detect=False)
    assert strangers_named(engine) <= 0.03
    assert (
        np.mean([engine.identify(crop(n, 6)).faces[0].candidates[0].label == f"s{n}" for n in KNOWN]) > 0.85
    )


def test_the_same_pictures_give_the_same_model_whatever_copies_there_are(trained, tmp_path):
    folder = write_albums(tmp_path, range(1, 8), range(1, 4), crop)
    clean = trained(folder, prior=False, matcher="eigen", detect=False)[0]
    assert trained(folder, prior=False, matcher="eigen", detect=False)[0].id == clean.id
    shutil.copy(folder / "s1" / "1.png", folder / "s1" / "copy.png")
    crop(30, 1).save(folder / "s2" / "disputed.png")
    crop(30, 1).save(folder / "s3" / "disputed.bmp")
    engine, faces = trained(folder, prior=False, matcher="eigen", detect=False)
    assert np.array_equal(engine.model.space.basis, clean.model.space.basis)
    assert [entry.name for entry in faces.skipped] == ["s1/copy.png", "s2/disputed.png", "s3/disputed.bmp"]
    assert "s3/disputed.bmp, which has another label" in faces.skipped[1].reason


def test_auto_leaves_texture_for_a_matcher_that_is_clearly_better(trained, tmp_path):
    """Classes that differ only in brightness, which texture is built to ignore."""

    def dimmed(person, picture):
        return crop(1, picture).point(lambda grey: grey // 8 + 24 * person)

    engine, _ = trained(write_albums(tmp_path, range(1, 9), range(1, 9), dimmed), prior=False, detect=False)
    assert engine.info().matcher in ("eigen", "fisher")
    assert "clearly better than texture" in engine.model.notes[0]


def test_without_labels_all_but_identification_works_until_someone_is_enrolled(trained, tmp_path):
    for person in range(1, 9):
        crop(person, 1).save(tmp_path / f"{person}.png")
    engine, _ = trained(tmp_path)
    assert engine.project(crop(9, 1)).k == 7
    with pytest.raises(ConflictError, match="without labels"):
        engine.identify(crop(9, 1))
    engine.enroll(crop(9, 1), "s9")
    assert engine.identify(crop(9, 1)).faces[0].label == "s9"
    with pytest.raises(DatasetError, match="--classify needs labels"):
        trained(tmp_path, classify=True)


def test_a_classifier_always_answers(trained, tmp_path):
    engine, _ = trained(write_albums(tmp_path, (1, 2), (1, 2, 3), crop), classify=True)
    for picture in (crop(30, 1), np.zeros((50, 80), np.uint8)):
        [face] = engine.identify(picture).faces
        assert face.label in ("s1", "s2") and face.threshold is None


def test_a_classifier_of_things_takes_a_picture_whole_though_it_shows_a_face(trained, tmp_path):
    write_albums(tmp_path, (1, 2), (1, 2, 3), lambda kind, n: Image.new("L", (60, 60), 80 * kind + n))
    photo = scene((7, 1, 220, 180, 1.3, 0))
    [thing] = trained(tmp_path, classify=True)[0].identify(photo).faces
    assert (thing.box.width, thing.box.height) == photo.size


def test_no_rank_is_promised_where_there_is_nobody_to_be_mistaken_for(trained, tmp_path):
    expected = trained(write_albums(tmp_path, (1,), range(1, 6), crop))[0].info().expected
    assert expected.rank1 is None and expected.named is not None


def test_one_path_is_not_a_batch_of_its_letters(engine):
    for batch in engine.identify_batch, engine.project_batch:
        with pytest.raises(InvalidInputError, match="Put the one picture in a list"):
            batch("face.png")


def test_a_batch_answers_as_single_calls_do(engine):
    pictures = [crop(n, 6) for n in range(1, 41)]
    answers = engine.identify_batch([*pictures[:20], b"broken", *pictures[20:]])
    assert "not a picture" in str(answers.pop(20))
    for picture, answer in zip(pictures, answers, strict=True):
        [alone], [together] = engine.identify(picture).faces, answer.faces
        assert (alone.label, alone.distance) == (together.label, pytest.approx(together.distance, abs=1e-4))


@pytest.mark.data
def test_objects_and_animals_fail_the_face_check(engine, data_dir):
    verdicts = {file.name: engine.is_face(file).is_face for file in (data_dir / "non-faces").iterdir()}
    assert not verdicts["arctichare.png"]
    assert np.mean(list(verdicts.values())) <= 0.02


@pytest.mark.data
def test_strangers_from_a_new_camera_are_not_taken_for_the_first_person_enrolled_with_it(
    trained, thirty, data_dir
):
    engine, _ = trained(thirty, prior=False)
    portraits = sorted((data_dir / "congress" / "db").glob("*.jpg"))
    for number, portrait in enumerate(portraits[:3]):
        engine.enroll(portrait, f"new {number}")
    faces = [face for answer in engine.identify_batch(portraits[3:]) for face in answer.faces]
    assert np.mean([face.label is not None for face in faces]) <= 0.015


def test_a_few_pictures_together_get_the_very_answers_that_they_get_alone(engine):
    pictures = [crop(n, 6) for n in range(1, 17)]
    assert engine.identify_each(pictures, 3, 1, True, None) == list(map(engine.identify, pictures))
    assert engine.project_each(pictures, None, True) == list(map(engine.project, pictures))
    assert engine.is_face_each(pictures, True) == list(map(engine.is_face, pictures))


def test_a_texture_classifier_goes_by_the_nearest_face_and_not_by_class_means(trained, tmp_path):
    engine, _ = trained(
        write_albums(tmp_path, (1, 2), (1, 2, 3), crop), classify=True, matcher="texture", prior=False
    )
    [face] = engine.identify(crop(2, 3)).faces
    assert (face.label, face.distance) == ("s2", pytest.approx(0, abs=1e-3))
