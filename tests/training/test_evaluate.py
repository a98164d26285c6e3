from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from support.scenes import crop, write_albums

from eigenfaces.datasets.find import find_pictures
from eigenfaces.errors import DatasetError
from eigenfaces.training.evaluate import evaluate
from eigenfaces.training.faces import read_faces, read_probes
from eigenfaces.training.folds import stratified_folds
from eigenfaces.training.options import TrainingOptions

EIGEN = TrainingOptions(matcher="eigen", prior=False, detect=False, size=(23, 28))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_albums(tmp_path_factory.mktemp("known"), range(1, 16), range(1, 6), crop)


@pytest.fixture(scope="module")
def faces(folder):
    return read_faces(find_pictures(folder), EIGEN)


@pytest.mark.parametrize(
    ("rule", "neighbors", "oracle"),
    [
        ("vote", 1, KNeighborsClassifier(1)),
        ("vote", 3, KNeighborsClassifier(3)),
        ("class-mean", 1, NearestCentroid()),
    ],
)
def test_cross_validation_equals_a_pipeline_that_fits_its_pca_inside_each_fold(
    faces, rule, neighbors, oracle
):
    [result] = evaluate(faces, EIGEN, components=[3], neighbors=[neighbors], rule=rule).results
    matrix, labels = faces.matrix().astype(float), np.array(faces.labels)
    expected = labels.copy()
    for train, test in stratified_folds(faces.labels):
        pipeline = make_pipeline(PCA(3, svd_solver="full"), oracle)
        expected[test] = pipeline.fit(matrix[train], labels[train]).predict(matrix[test])
    assert result.predicted == expected.tolist()
    assert (result.correct, result.total) == (np.sum(expected == labels), 75)


@pytest.mark.parametrize("matcher", ["eigen", "texture"])
def test_its_figures_are_those_of_the_served_model(trained, folder, tmp_path, matcher):
    options = {"matcher": matcher, "prior": False, "false_accept_rate": 0.1}
    engine, faces = trained(folder, **options)
    test = write_albums(tmp_path / "test", range(1, 16), (6, 7, 8), crop)
    strangers = write_albums(tmp_path / "strangers", range(16, 41), (1, 2), crop)
    probes = [read_probes(find_pictures(path), faces) for path in (test, strangers)]
    [result] = evaluate(faces, TrainingOptions(**options), *probes).results

    def served(path):
        return [(file.parent.name, engine.identify(file, detect=False).faces[0]) for file in path.glob("*/*")]

    assert result.correct == sum(face.candidates[0].label == label for label, face in served(test))
    assert result.named == np.mean([face.label == label for label, face in served(test)])
    assert result.false_accept_rate == np.mean([face.label is not None for _, face in served(strangers)])


def test_the_samples_own_pictures_flatter_no_estimate(trained, folder):
    (engine, faces), (without, _) = trained(folder), trained(folder, prior=False)
    assert "bundled sample's" in engine.model.notes[-1]
    assert engine.info().expected == without.info().expected
    assert engine.model.face_check.threshold == without.model.face_check.threshold

    options = TrainingOptions(matcher="texture")
    asked, plain = (evaluate(faces, replace(options, prior=prior), folds=2) for prior in (True, False))
    assert asked.results == plain.results
    assert (asked.notes, plain.notes) == (engine.model.notes[-1:], [])


def test_folds_test_each_face_once_and_keep_every_label_in_training():
    labels = ["a"] * 7 + ["b"] * 2 + ["alone"] + ["c"] * 3
    folds = stratified_folds(labels)
    assert sorted(np.concatenate([test for _, test in folds])) == [*range(9), 10, 11, 12]
    assert all(
        {labels[row] for row in train} == set(labels) and not {*train} & {*test} for train, test in folds
    )


def test_one_picture_of_each_cannot_be_cross_validated(faces):
    with pytest.raises(DatasetError, match="two pictures of at least one label"):
        evaluate(faces.take(np.arange(0, 75, 5)), EIGEN)
