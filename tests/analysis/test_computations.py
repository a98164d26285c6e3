"""The report's numbers, against the reference figures and against independent sums."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix

from eigenfaces.analysis.attributes import (
    GroupErrors,
    attributes_of,
    correlate,
    correlations,
    errors_by_group,
)
from eigenfaces.analysis.clusters import cluster_faces, cluster_pixels
from eigenfaces.analysis.face_check import check_faces, names_against_strangers
from eigenfaces.analysis.maps import make_maps
from eigenfaces.analysis.mask import central_oval, masked
from eigenfaces.analysis.recognition import by_neighbours, compare_svms, confusion, held_out
from eigenfaces.analysis.study import Study, components_for, mean_face, subsample
from eigenfaces.analysis.variation import compare_centring, error_curves, rebuilt, travel
from eigenfaces.datasets.find import find_pictures
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.datasets.sample import sample_dataset
from eigenfaces.errors import DatasetError
from eigenfaces.training.faces import read_faces, read_probes
from eigenfaces.training.options import TrainingOptions

OPTIONS = TrainingOptions(matcher="eigen", detect=False, prior=False)


@pytest.fixture(scope="module")
def study():
    faces = read_faces(sample_dataset(range(1, 9)), OPTIONS)
    return Study(faces, OPTIONS, test=read_probes(sample_dataset([9, 10]), faces))


@pytest.fixture(scope="module")
def small(study):
    """Ten people, with a split that the study makes."""
    return Study(study.faces.take(np.arange(80)), OPTIONS)


def test_the_reference_figures(study):
    assert study.space.explained_variance_ratio[:3] == pytest.approx([0.18136, 0.12717, 0.06928], abs=1e-5)
    assert components_for(study.space, 0.85) == 61
    faces = check_faces(study).faces
    for found, extremes in ((faces.residuals, [1505, 2925]), (faces.to_mean, [2159, 5041])):
        assert [found[:, -1].min(), found[:, -1].max()] == pytest.approx(extremes, abs=1)
    assert [held_out(study, [50], rule)[0].correct for rule in ("vote", "class-mean")] == [76, 72]


def test_the_split_is_stratified_and_no_test_face_reaches_the_fit(small):
    train, test = small.split
    assert not set(train.ids) & set(test.ids)
    assert len(train) + len(test) == 80
    assert set(train.labels) == set(test.labels) == set(small.faces.labels)
    assert small.train_space.mean == pytest.approx(train.matrix()[:].mean(axis=0), abs=1e-3)
    assert {result.total for result in by_neighbours(small)} == {len(train)}


def test_errors_equal_those_of_a_float64_svd(small):
    train, test = (faces.matrix()[:].astype(float) for faces in small.split)
    mean = train.mean(axis=0)
    basis = np.linalg.svd(train - mean, full_matrices=False)[2]
    curves = error_curves(small)
    for rows, found in ((train - mean, curves.train), (test - mean, curves.test)):
        expected = [np.sqrt(np.mean((rows - rows @ basis[:k].T @ basis[:k]) ** 2)) for k in curves.ks]
        assert found == pytest.approx(expected, abs=0.01)
    face = small.split[0].pixels[0]
    assert np.array_equal(rebuilt(small, face, [curves.ks[-1]])[0], face)


@pytest.mark.parametrize("standardize", [False, True])
def test_a_step_along_an_eigenface_is_one_deviation(small, standardize):
    study = replace(small, options=replace(OPTIONS, standardize=standardize))
    [moved] = travel(study, 1, [1])
    deviations = study.space.project(moved.ravel(), 3) / study.scores[:, :3].std(axis=0)
    assert deviations == pytest.approx([0, 1, 0], abs=0.01)


def test_the_first_uncentred_component_is_the_mean(small):
    centring = compare_centring(replace(small, options=replace(OPTIONS, center=False, standardize=True)))
    assert centring.cosine > 0.999
    assert centring.centred.mean == pytest.approx(mean_face(small.faces), abs=1e-3)
    assert not centring.uncentred.mean.any()


def test_columns_become_groups_ranges_or_identifiers(small):
    columns = {
        "code": [f"{n:03}" for n in range(80)],
        "age": ["", *(str(n) for n in range(1, 80))],
        "hat": ["no", "no", "no", "NA"] * 20,
        "constant": ["x"] * 80,
    }
    label, hat, age, code = attributes_of(replace(small.faces, attributes=columns), "who")
    assert (label.name, len(label.groups)) == ("who", 10)
    assert hat.groups == ["no", "NA"]
    assert age.groups == ["1 to 16", "17 to 32", "33 to 47", "48 to 63", "64 to 79", "(blank)"]
    assert code.is_identifier
    assert code.groups[7] == "007"

    scores = small.scores[:, :1]
    first = scores[:, 0].astype(float)
    assert correlate(scores, age).values == pytest.approx([stats.pearsonr(first[1:], range(1, 80))[0]])
    assert correlate(scores, hat).values == pytest.approx([stats.pearsonr(first, [0, 0, 0, 1] * 20)[0]])
    f = stats.f_oneway(*first.reshape(10, 8))[0]
    assert correlate(scores, label).values ** 2 == pytest.approx([9 * f / (9 * f + 70)])


def test_errors_are_counted_by_group_and_untested_faces_in_none(small):
    faces = replace(small.faces.take(np.arange(5)), labels=None, attributes={"side": list("lllrr")})
    found = errors_by_group(attributes_of(faces)[0], list("aaaaa"), ["a", "b", "", "b", "b"])
    assert found == [GroupErrors("l", 1, 2), GroupErrors("r", 2, 2)]
    wilson = stats.binomtest(3, 40).proportion_ci(method="wilson")
    assert GroupErrors("", 3, 40).interval == pytest.approx(wilson, abs=1e-4)


def test_the_confusion_matrix_keeps_the_labels_in_most_mistakes():
    labels, answers = list("aabbccdd"), list("aadbcccd")
    names, counts = confusion(labels, answers, most=9)
    assert np.array_equal(counts, confusion_matrix(labels, answers, labels=names))
    assert confusion(labels, answers, most=2)[0] == ["b", "d"]


def test_clusters_find_planted_groups():
    random = np.random.default_rng(0)
    points = np.repeat(np.eye(4) * 30, [20, 15, 10, 5], axis=0) + random.normal(size=(50, 4))
    found = cluster_faces(points)
    assert [sorted(members) for members in found.chosen.members] == [
        list(range(start, stop)) for start, stop in ((0, 20), (20, 35), (35, 45), (45, 50))
    ]
    assert cluster_faces(points, 500).count == 49
    with pytest.raises(DatasetError, match="needs 6 different pictures, and there are 1"):
        cluster_faces(np.zeros((9, 2)))


def test_zones_find_pixels_that_vary_together(small):
    pixels = np.zeros_like(small.faces.pixels[:])
    pixels[:, :, 30:] = np.arange(100, 180)[:, None, None]
    zones = cluster_pixels(Study(replace(small.faces, pixels=pixels), OPTIONS, zones=5))
    assert np.array_equal(zones.of_pixel, pixels[0] > 0)
    assert zones.brightness == pytest.approx([0, 139.5])


def test_a_mask_gives_the_pca_of_the_pixels_it_keeps(small):
    oval = central_oval(112, 92)
    kept = small.faces.pixels[:][:, oval].astype(float)
    variances = np.linalg.svd(kept - kept.mean(axis=0), compute_uv=False) ** 2
    found = masked(small, oval).space.explained_variance_ratio
    assert found[:5] == pytest.approx(variances[:5] / variances.sum(), rel=1e-4)


def test_maps_keep_neighbours_near(small):
    maps = make_maps(small)
    assert list(maps.points) == ["PCA", "MDS", "LLE", "Laplacian eigenmaps", "t-SNE"]
    assert {plane.shape for plane in maps.points.values()} == {(80, 2)}
    assert min(maps.trustworthiness.values()) > 0.8


def test_an_svm_does_as_well_on_projections(small):
    raw, projected = compare_svms(small)
    assert (raw.values, projected.values) == (10304, 50)
    assert min(raw.correct, projected.correct) >= raw.total - 1


def test_thresholds_owe_nothing_to_the_test_faces(small, study):
    checks = [
        check_faces(replace(small, test=study.test.take(np.arange(start, start + 20)))) for start in (0, 40)
    ]
    assert checks[0].residual_thresholds == pytest.approx(checks[1].residual_thresholds)
    assert checks[0].score_threshold == pytest.approx(checks[1].score_threshold)
    flat = checks[0].pictures.names.index("flat grey")
    assert checks[0].non_faces.residuals[flat, -1] < checks[0].residual_thresholds[-1]
    assert checks[0].non_faces.scores[flat] > checks[0].score_threshold


def test_people_who_play_strangers_are_left_out_of_the_fit(small):
    found = names_against_strangers(small)
    train, _ = small.split
    known = train.matrix()[:][[label not in ("s4", "s8") for label in train.labels]]
    assert (found.people_left_out, found.strangers) == (2, 16)
    assert found.model.space.mean == pytest.approx(known.mean(axis=0), abs=1e-3)


def test_test_faces_reach_no_fit_as_copies_or_through_the_prior(small):
    assert len(replace(small, faces=small.faces.take(np.arange(70)), test=small.faces).split[1]) == 10
    with_prior = replace(small, options=replace(OPTIONS, prior=True))
    assert not with_prior.training.prior
    assert not masked(with_prior, ~central_oval(112, 92)).training.prior
    upside_down = replace(small.faces, pixels=small.faces.pixels[:][:, ::-1])
    assert replace(with_prior, faces=upside_down).training.prior


def test_a_large_set_is_sampled_by_whole_people(study):
    assert list(Counter(study.faces.take(subsample(study.faces, 80)).labels).values()) == [8] * 10
    train, test = replace(study, max_faces=80).split
    assert (len(train), len(test), set(test.labels)) == (80, 20, set(train.labels))


def test_a_sample_keeps_the_proportions_of_classes(study):
    faces = replace(study.faces, labels=["many"] * 240 + ["few"] * 80)
    assert Counter(faces.take(subsample(faces, 100)).labels) == {"many": 75, "few": 25}


@pytest.mark.data
def test_the_reference_correlations_of_congress(data_dir):
    reading = DatasetOptions(image_pattern="db/{Num}c.jpg")
    options = replace(OPTIONS, tone="mean")
    study = Study(read_faces(find_pictures(data_dir / "congress/index.csv", reading), options), options)
    [gender] = [each for each in correlations(study) if each.attribute.name == "Gender"]
    assert np.abs(gender.values[:2]) == pytest.approx([0.719, 0.032], abs=1e-3)
