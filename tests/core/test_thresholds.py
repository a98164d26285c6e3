import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenfaces.core.metric import cohesion, mean_lengths
from eigenfaces.core.neighbours import unit_length
from eigenfaces.core.thresholds import NOBODY, Calibration, Cohort, Suspect

CALIBRATION = Calibration("cosine", level=0.05, spread=0.05, cohesion=0.2)


@pytest.mark.parametrize("people", [1, 3, 30, 300])
def test_the_rate_is_for_each_face_however_many_people_there_are(people):
    distances = np.sort(np.random.default_rng(0).normal(0.95, 0.05, (3000, people)))
    lengths, enrolled = np.ones(people - 1), np.zeros(people - 1, bool)
    limits = [
        CALIBRATION.threshold(Suspect(), Cohort(row[1:], lengths, enrolled), people, 0.1) for row in distances
    ]
    # Real strangers have a longer tail than these normal ones, so these are named less often than asked.
    assert 0.002 < np.mean(distances[:, 0] <= limits) <= 0.1


@settings(derandomize=True, deadline=None)
@given(st.floats(5e-324, 0.999), st.floats(5e-324, 0.999), st.integers(1, 10**6), st.booleans())
def test_a_lower_rate_or_more_people_never_loosens_the_threshold(one, other, people, enrolled):
    def threshold(rate, people):
        return CALIBRATION.threshold(Suspect(0.6, 5, enrolled), NOBODY, people, rate)

    low, high = sorted((one, other))
    assert 0 < threshold(low, people + 1) <= threshold(low, people) <= threshold(high, people) < 3


def test_an_enrolled_person_is_guarded_more_when_the_camera_is_new():
    limits = [
        CALIBRATION.threshold(Suspect(enrolled=True), NOBODY, 1, 0.01, novelty) for novelty in (1.0, 1.5)
    ]
    assert limits[1] < limits[0] <= CALIBRATION.threshold(Suspect(), NOBODY, 1, 0.01)


def test_cohesion_is_the_mean_cosine_between_one_owners_vectors():
    vectors = unit_length(np.random.default_rng(0).normal(1, 1, (4, 9)))
    cosines = (vectors[:3] @ vectors[:3].T)[np.triu_indices(3, 1)]
    assert cohesion(vectors, np.array([0, 0, 0, 1])) == pytest.approx(cosines.mean())
    assert cohesion(vectors, np.arange(4)) is None
    assert mean_lengths(vectors, np.arange(4)) == pytest.approx(1)
