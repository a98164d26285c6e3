import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.scenes import crop

from eigenfaces.imaging.features import outline_features, texture_features
from eigenfaces.imaging.pose import Frame, Pose, cut

FACES = np.array([crop(person, 1) for person in range(1, 21)])


@pytest.mark.parametrize("describe", [outline_features, texture_features])
def test_a_face_is_described_alike_alone_and_among_others(describe):
    assert describe(FACES)[13] == pytest.approx(describe(FACES[13:14])[0], abs=1e-5)


@pytest.mark.parametrize("describe", [outline_features, texture_features])
@pytest.mark.parametrize("grey", [0, 255])
def test_a_flat_picture_gives_finite_features(describe, grey):
    assert np.isfinite(describe(np.full((1, 3, 500), grey, np.uint8))).all()


@pytest.mark.parametrize("change", [lambda faces: faces[:, :, ::-1].copy(), lambda faces: faces // 2])
def test_mirroring_and_dimming_change_the_texture_far_less_than_another_face_does(change):
    features = texture_features(FACES)
    moved = np.linalg.norm(texture_features(change(FACES)) - features, axis=1)
    assert moved.max() < 0.25 * np.linalg.norm(np.diff(features, axis=0), axis=1).min()


def test_cutting_follows_the_pose():
    square = FACES[0, :92]
    assert np.array_equal(cut(square, Pose(46, 46, 92), Frame.square(1), (92, 92)), square)
    assert np.array_equal(
        cut(square, Pose(46, 46, 92, math.pi / 2), Frame.square(1), (92, 92)), np.rot90(square)
    )


@settings(derandomize=True, deadline=None)
@given(st.tuples(*[st.floats(-1, 1)] * 4), st.floats(-3, 3))
def test_the_step_to_a_moved_pose_is_the_move(step, tilt):
    pose = Pose(100, 50, 80, tilt)
    assert pose.step_to(pose.moved(step)) == pytest.approx(step, abs=1e-9)
