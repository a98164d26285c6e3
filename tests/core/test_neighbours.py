import numpy as np
import pytest
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from eigenfaces.core.neighbours import distances, person_distances, unit_length, vote

random = np.random.default_rng(0)
KNOWN = (random.standard_normal((60, 30)) * 2000).astype(np.float32)
PROBES = (random.standard_normal((25, 30)) * 2000).astype(np.float32)
OWNERS = random.permutation(np.arange(60) % 7)


def test_distances_match_scikit_learn():
    assert distances(PROBES, KNOWN, "euclidean") == pytest.approx(pairwise_distances(PROBES, KNOWN), rel=1e-6)
    cosine = distances(unit_length(PROBES), unit_length(KNOWN), "cosine")
    assert cosine == pytest.approx(pairwise_distances(PROBES, KNOWN, "cosine"), abs=1e-6)


def test_a_face_is_at_no_distance_from_itself():
    assert distances(KNOWN, KNOWN, "euclidean").diagonal().max() < 1e-3
    assert distances(unit_length(KNOWN), unit_length(KNOWN), "cosine").min() >= 0


@pytest.mark.parametrize(
    ("rule", "oracle"), [("nearest", KNeighborsClassifier(1)), ("class-mean", NearestCentroid())]
)
def test_euclidean_rules_match_scikit_learn(rule, oracle):
    answers = person_distances(PROBES, KNOWN, OWNERS, "euclidean", rule).argmin(axis=1)
    assert answers.tolist() == oracle.fit(KNOWN, OWNERS).predict(PROBES).tolist()


def test_by_cosine_a_person_is_the_sum_of_their_faces():
    known = unit_length(KNOWN)
    sums = [known[person == OWNERS].sum(axis=0) for person in range(7)]
    found = person_distances(unit_length(PROBES), known.astype(np.float16), OWNERS, "cosine")
    assert found == pytest.approx(pairwise_distances(PROBES, sums, "cosine"), abs=1e-3)


def test_a_vector_of_zeros_gives_no_nan():
    assert unit_length(np.zeros((1, 3), np.float32)).tolist() == [[0, 0, 0]]


@pytest.mark.parametrize(("votes", "winner"), [("a", "a"), ("abb", "b"), ("baab", "a"), ("acbbc", "b")])
def test_the_majority_wins_and_a_tie_goes_to_the_first_in_order(votes, winner):
    assert vote(votes) == winner
