"""FaceSpace as a user meets it. test_pca.py holds each solver against a float64 SVD."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from eigenfaces.core.facespace import FaceSpace
from eigenfaces.errors import InvalidInputError


@pytest.fixture(scope="module")
def faces():
    return np.random.default_rng(0).integers(0, 256, (20, 60), np.uint8)


@pytest.fixture(scope="module")
def space(faces):
    return FaceSpace.fit(faces, 8)


def read_pictures(files):
    return np.array([np.asarray(Image.open(file)).ravel() for file in files])


def assert_equals_svd(train, test, k):
    space = FaceSpace.fit(train, k)
    mean = train.mean(axis=0)
    basis = np.linalg.svd(train - mean, full_matrices=False)[2][:k]
    basis *= np.sign(np.sum(basis * space.basis, axis=1))[:, None]
    coefficients = (test - mean) @ basis.T
    rebuilt = coefficients @ basis + mean
    assert np.abs(space.project(test) - coefficients).max() < 1e-4 * np.abs(coefficients).max()
    assert np.abs(space.reconstruct(space.project(test)) - rebuilt).max() < 0.01
    assert space.residual(test) == pytest.approx(np.linalg.norm(test - rebuilt, axis=1), rel=1e-5)
    return space


def test_the_sample_equals_a_float64_svd(sample_dir):
    train, test = (read_pictures(sorted((sample_dir / part).glob("*/*"))) for part in ("train", "test"))
    assert_equals_svd(train, test, 50)


@pytest.mark.data
def test_orl_gives_the_reference_variances(data_dir):
    train = read_pictures(data_dir / f"orl/s{person}/{n}.pgm" for person in range(1, 41) for n in range(1, 9))
    ratios = FaceSpace.fit(train, 50).explained_variance_ratio
    assert ratios[:5] == pytest.approx([0.18136, 0.12717, 0.06928, 0.05460, 0.04987], abs=6e-6)
    assert FaceSpace.fit(train, variance=0.85).components == 61


@pytest.mark.data
def test_orl32_has_all_279_components(data_dir):
    train, test = (np.loadtxt(data_dir / f"orl32/faces_{part}.txt") for part in ("train", "test"))
    assert assert_equals_svd(train, test, 279).components == 279


def test_one_face_and_many_give_the_same(space, faces):
    assert space.project(faces[3]) == pytest.approx(space.project(faces)[3], abs=1e-3)
    assert space.residual(faces[3]) == pytest.approx(space.residual(faces)[3])
    assert space.reconstruct([1, 2]) == pytest.approx(space.reconstruct([[1, 2]])[0])
    assert space.project(faces[:0]).shape == (0, 8)


def test_k_takes_the_leading_eigenfaces_and_is_cut_down(space, faces):
    assert space.project(faces, 3) == pytest.approx(space.project(faces)[:, :3], abs=1e-3)
    assert space.project(faces[0], 99).shape == (8,)
    assert space.residual(faces[0], 0) == pytest.approx(np.linalg.norm(faces[0] - space.mean))


def test_the_default_is_150_components_or_the_rank(faces):
    assert FaceSpace.fit(faces).components == 19
    assert FaceSpace.fit(faces, center=False).components == 20
    assert FaceSpace.fit(np.random.default_rng(0).random((200, 200))).components == 150


@pytest.mark.parametrize("count", [1, 7])
@pytest.mark.parametrize("standardize", [False, True])
def test_faces_that_do_not_differ_give_a_mean_and_no_eigenfaces(count, standardize):
    face = np.array([0.1, 0.7, 200.3])
    space = FaceSpace.fit([face] * count, standardize=standardize)
    assert (space.components, space.total_variance, space.explained_variance_ratio.size) == (0, 0, 0)
    assert space.reconstruct(space.project(face)) == pytest.approx(face)
    assert space.residual(face + np.array([3, 4, 0])) == pytest.approx(5)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("shape", [(10, 40), (40, 10)])
def test_a_value_that_never_varies_counts_for_nothing_when_standardised(shape, center):
    varying = np.random.default_rng(1).random(shape) * np.arange(1, shape[1] + 1)
    padded = np.insert(varying, [2, 2, 5], 0.1, axis=1)
    plain, space = (FaceSpace.fit(m, 5, center=center, standardize=True) for m in (varying, padded))
    assert space.explained_variance_ratio == pytest.approx(plain.explained_variance_ratio, rel=1e-4)
    assert not space.basis[:, [2, 3, 7]].any()
    probe = np.insert(varying[0], [2, 2, 5], 250)
    assert space.project(probe) == pytest.approx(plain.project(varying[0]), abs=1e-3)


def test_a_standardised_space_answers_in_pixel_units(faces):
    space = FaceSpace.fit(faces, standardize=True)
    assert space.total_variance == pytest.approx(60)
    assert space.reconstruct(space.project(faces)) == pytest.approx(faces, abs=1e-2)
    missed = faces - space.reconstruct(space.project(faces, 4))
    assert space.residual(faces, 4) == pytest.approx(np.linalg.norm(missed, axis=1), rel=1e-4)


@pytest.mark.parametrize("dtype", ["u1", "i2", "i8", "f2", "f4", ">f4", "f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_real_array_will_do_and_is_left_as_it_was(space, faces, dtype, order):
    given = faces.astype(dtype, order)
    fitted = FaceSpace.fit(given, 8)
    fitted.residual(given)
    assert np.array_equal(given, faces)
    assert fitted.basis.dtype == fitted.mean.dtype == fitted.project(given).dtype == np.float32
    assert fitted.basis == pytest.approx(space.basis, abs=1e-4)


def test_lists_and_booleans_will_do(faces):
    assert FaceSpace.fit((faces > 127).tolist()).mean == pytest.approx((faces > 127).mean(axis=0), abs=1e-6)


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e10)])
def test_units_and_offsets_do_not_change_the_eigenfaces(space, faces, factor, offset):
    assert FaceSpace.fit(faces * float(factor) + offset, 8).basis == pytest.approx(space.basis, abs=1e-4)


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ([], {}, r"at least one face.*shape \(0,\)"),
        (np.empty((0, 4)), {}, r"shape \(0, 4\)"),
        (np.empty((4, 0)), {}, r"shape \(4, 0\)"),
        (np.zeros((2, 3, 3)), {}, "Flatten"),
        ([[1, 2], [3]], {}, "same number of values"),
        ([["a"]], {}, "real numbers"),
        ([[1j]], {}, "real numbers"),
        (None, {}, "real numbers"),
        ([[1, 2], [3, np.nan]], {}, "column 1 holds a value that is NaN"),
        ([[np.inf, 2, 3]], {}, "column 0"),
        ([[1, 2], [1e200, 4]], {}, "far too large"),
        ([[1]], {"components": 0}, "at least 1, got 0"),
        ([[1]], {"components": 0.9}, "whole number"),
        ([[1]], {"variance": 85}, "up to 1, got 85"),
        ([[1]], {"variance": np.nan}, "got nan"),
        ([[1]], {"components": 1, "variance": 0.5}, "not both"),
    ],
)
def test_fit_refuses(matrix, options, message):
    with pytest.raises(InvalidInputError, match=message):
        FaceSpace.fit(matrix, **options)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("project", (np.zeros(59),), r"60 values.*shape \(59,\)"),
        ("project", (np.zeros(60), -1), "got -1"),
        ("project", (np.full(60, np.nan),), "finite"),
        ("residual", (np.full(60, 1e300),), "finite"),
        ("reconstruct", (np.zeros(9),), "Got 9 coefficients, but this model has 8 components"),
        ("reconstruct", ([-np.inf],), "finite"),
        ("reconstruct", ([1e39],), "finite"),
        ("reconstruct", (3,), "a list of coefficients"),
    ],
)
def test_a_space_refuses(space, method, arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        getattr(space, method)(*arguments)


def test_serving_loads_no_solver():
    code = "import sys, eigenfaces.core.facespace, eigenfaces.model.storage; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"scipy", "joblib", "threadpoolctl"} & set(loaded)
