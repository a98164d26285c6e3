"""Models and a gallery in format 1, from the bundled sample. Never regenerate them: users have such files.

Both models were trained on pictures 1 and 2 of s1, s2 and s3. Then s4 and 名前 were enrolled under the
first model, s2 was renamed, and s3 was deleted.
"""

import shutil
from pathlib import Path

import pytest
from support.scenes import crop, portrait

from eigenfaces import Engine

STORED = Path(__file__).with_name("format-1")


@pytest.mark.parametrize(
    ("name", "model_id", "distance", "threshold", "coefficients", "score"),
    [
        ("texture", "50381639f3637b42", 0.03459, 0.013045, [-824.2, 240.5], 0.6682),
        ("fisher", "2f243e1c6352121e", 1.487, 0.002668, [-58.7, -9.32], 0.3336),
    ],
)
def test_they_open_whole_and_answer_as_they_did(
    tmp_path, name, model_id, distance, threshold, coefficients, score
):
    with Engine.load(STORED / name, shutil.copy(STORED / "gallery.sqlite", tmp_path)) as engine:
        assert (engine.id, engine.info().matcher, engine.info().format) == (model_id, name, 1)
        people = {person.label: person.faces for person in engine.gallery.people().people}
        assert people == {"s1": 2, "two": 2, "s4": 1, "名前": 1}
        assert all(
            engine.gallery.picture(face.id).startswith(b"\x89PNG") for face in engine.gallery.faces().faces
        )

        [face] = engine.identify(crop(1, 3)).faces
        assert face.candidates[0].label == "s1"
        assert (face.distance, face.threshold) == pytest.approx((distance, threshold), rel=0.03)
        assert engine.project(crop(9, 1), k=2).coefficients == pytest.approx(coefficients, rel=0.03)
        assert engine.is_face(crop(9, 1)).score == pytest.approx(score, abs=0.01)
        for label, picture in (("s4", crop(4, 1)), ("名前", portrait(5, 1))):
            assert engine.identify(picture).faces[0].candidates[0].label == label
