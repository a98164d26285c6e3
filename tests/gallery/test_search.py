"""The index against exact search, small and large."""

import numpy as np
import pytest
from support.toy_gallery import Toy

from eigenfaces.core.neighbours import distances, person_distances, unit_length, vote
from eigenfaces.gallery.gallery import Gallery, TrainingFaces


class Crowd:
    """People whose faces scatter about a direction of their own."""

    def __init__(self, location, geometry, people, each, width):
        self.geometry, self.random = geometry, np.random.default_rng(0)
        self.centres = self.random.standard_normal((people, width), np.float32)
        self.owners = np.arange(people * each) % people
        self.vectors = self.faces_of(self.owners)
        ids, labels = list(map(str, range(people * each))), list(map(str, self.owners))
        self.gallery = Gallery(
            location, TrainingFaces("model", geometry, ids, labels, self.vectors, None), None
        )

    def faces_of(self, owners):
        faces = self.centres[owners] + 1.5 * self.random.standard_normal(
            self.centres[owners].shape, np.float32
        )
        return unit_length(faces) if self.geometry == "cosine" else faces * 1000 + 3000


@pytest.mark.parametrize(
    ("geometry", "people", "each", "width"),
    [
        ("cosine", 40, 8, 3000),
        ("cosine", 1500, 2, 3000),
        ("cosine", 3, 900, 3000),
        ("cosine", 600, 2, 39),
        ("euclidean", 40, 8, 50),
        ("euclidean", 1500, 2, 150),
        ("euclidean", 3, 900, 50),
    ],
)
def test_answers_equal_exact_search(tmp_path, geometry, people, each, width):
    crowd = Crowd(tmp_path / "none.db", geometry, people, each, width)
    probes = crowd.faces_of(np.arange(20) % people)
    to_faces = distances(probes, crowd.vectors, geometry)
    to_people = person_distances(probes, crowd.vectors, crowd.owners, geometry)
    for probe, faces, exact in zip(probes, to_faces, to_people, strict=True):
        found = crowd.gallery.search(probe, top=2)
        assert (found.people, found.chosen) == (people, found.nearest[0])
        for match in found.nearest:
            assert match.distance == pytest.approx(exact[int(match.label)], rel=2e-4)
        # The runner-up here is one of many who are about as far, and a shortlist may take the next.
        shortlisted = geometry == "cosine" and people > 1000
        assert int(found.nearest[1].label) in exact.argsort()[1 : 5 if shortlisted else 2]
        assert int(found.chosen.label) == exact.argmin()
        theirs = np.where(crowd.owners == exact.argmin(), faces, np.inf).argsort()
        # Among one person's hundreds of faces, all about as near, the signs may miss the very nearest.
        assert int(found.chosen.face_id) in theirs[: 5 if geometry == "cosine" and each > 500 else 1]

        voted = crowd.gallery.search(probe, neighbors=5).chosen
        assert voted.label == vote(list(map(str, crowd.owners[faces.argsort()[:5]])))
        farthest = crowd.gallery.search(probe, label=str(exact.argmax())).chosen
        assert farthest.distance == pytest.approx(exact.max(), rel=2e-4)

        others = np.delete(exact, exact.argmin())
        if people <= 512:
            assert np.sort(found.others) == pytest.approx(np.sort(others), rel=2e-4)
        else:
            assert 200 < len(found.others) < 320
            assert found.others.mean() == pytest.approx(others.mean(), abs=float(others.std()) / 4)
            assert found.others.std() == pytest.approx(others.std(), rel=0.2)


def test_a_near_face_is_measured_accurately_among_large_values(tmp_path):
    crowd = Crowd(tmp_path / "none.db", "euclidean", 40, 8, 150)
    probe = crowd.vectors[7].copy()
    assert crowd.gallery.search(probe).chosen.distance == 0
    probe[0] += 0.5
    assert crowd.gallery.search(probe).chosen.distance == pytest.approx(0.5, abs=1e-3)


def test_a_search_describes_the_others(tmp_path, opened):
    model = Toy({1: "s1", 2: "s1", 3: "s2", 4: "s3"})
    gallery = opened(model, tmp_path / "people.db")
    gallery.add([model.face(5, "s1")])
    length = np.linalg.norm(np.mean([model.vector(picture) for picture in (1, 2, 5)], axis=0))
    assert gallery.search(model.vector(1), label="s1").chosen.length == pytest.approx(length, abs=1e-3)
    found = gallery.search(model.vector(4))
    assert found.lengths[found.enrolled] == pytest.approx([length], abs=1e-3)
    assert found.lengths[~found.enrolled] == pytest.approx([1], abs=1e-3)


def test_an_empty_gallery_finds_nobody(tmp_path, opened):
    found = opened(Toy(), tmp_path / "none.db").search(Toy().vector(1), neighbors=3)
    assert (found.people, found.nearest, found.chosen, len(found.others)) == (0, [], None, 0)


@pytest.mark.parametrize("geometry", ["cosine", "euclidean"])
def test_a_flat_probe_and_more_neighbours_than_faces_are_answered(tmp_path, opened, geometry):
    gallery = opened(Toy({1: "s1", 2: "s2", 3: "s2"}, geometry=geometry), tmp_path / "none.db")
    found = gallery.search(np.zeros(48, np.float32), top=10, neighbors=10)
    assert (found.chosen.label, len(found.nearest)) == ("s2", 2)
    assert np.isfinite([match.distance for match in found.nearest]).all()


def test_a_model_with_no_components_is_answered(tmp_path, opened):
    model = Toy({1: "s1"}, geometry="euclidean", width=0)
    gallery = opened(model, tmp_path / "people.db")
    gallery.add([model.face(2, "s1")])
    assert gallery.search(model.vector(3)).chosen.distance == 0
