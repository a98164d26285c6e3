"""Every solver against a float64 SVD and scikit-learn, on tall, wide and rank-deficient data."""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_info, threadpool_limits

from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.pca import choose_solver
from eigenfaces.core.workers import ONE_BLAS_THREAD
from eigenfaces.datasets.spool import Spool

K = 40
SIDES = {"exact": 90, "iterated": 530, "streamed": 1010}


@pytest.fixture(params=[(solver, turn) for solver in SIDES for turn in ("tall", "wide")], ids="-".join)
def shape(request):
    solver, turn = request.param
    side = SIDES[solver]
    assert choose_solver(side, K) == solver
    with threadpool_limits(1):  # the oracles' threads crawl on a busy machine
        yield (side + 70, side) if turn == "tall" else (side, side + 70)


def with_spectrum(shape, eigenvalues):
    """A centred matrix whose scatter has exactly these eigenvalues, and its eigenvectors."""
    random = np.random.default_rng(0)
    left, right = (random.standard_normal((length, len(eigenvalues))) for length in shape)
    left, right = np.linalg.qr(left - left.mean(axis=0))[0], np.linalg.qr(right)[0]
    return left * np.sqrt(eigenvalues) @ right.T, right.T


def like_faces(shape):
    return 120 + with_spectrum(shape, 3e7 * np.arange(1, min(shape) // 3 + K) ** -1.3)[0]


def held(matrix, basis):
    return np.sum((matrix @ basis.T.astype(np.float64)) ** 2)


def assert_sound(space):
    assert np.abs(space.basis @ space.basis.T - np.eye(space.components)).max(initial=0) < 6e-5
    assert np.all(space.eigenvalues > 0)
    assert np.all(np.diff(space.eigenvalues) <= 0)
    assert np.all(space.basis.max(axis=1) >= -space.basis.min(axis=1))


@pytest.mark.parametrize("options", [{}, {"center": False}, {"standardize": True}], ids=str)
def test_agrees_with_a_float64_svd(shape, options):
    matrix = like_faces(shape)
    space = FaceSpace.fit(matrix.astype(np.float32), K, **options)
    if options.get("center", True):
        matrix = matrix - matrix.mean(axis=0)
    if options.get("standardize"):
        matrix = matrix / matrix.std(axis=0, ddof=1)
    _, singular, basis = np.linalg.svd(matrix, full_matrices=False)
    variances = singular**2 / (len(matrix) - 1)
    assert_sound(space)
    assert space.total_variance == pytest.approx(variances.sum(), rel=1e-5)
    assert space.eigenvalues[:20] == pytest.approx(variances[:20], rel=2e-4)
    assert np.abs(np.sum(space.basis * basis[:K], axis=1))[:20] == pytest.approx(1, abs=1e-3)
    assert held(matrix, space.basis[1:]) > 0.9999 * held(matrix, basis[1:K])


def test_agrees_with_scikit_learn_signs_included(shape):
    matrix = like_faces(shape)
    space, oracle = FaceSpace.fit(matrix, K), PCA(K, svd_solver="full").fit(matrix)
    assert space.mean == pytest.approx(oracle.mean_, rel=1e-6)
    assert space.explained_variance_ratio == pytest.approx(oracle.explained_variance_ratio_, abs=3e-5)
    assert np.abs(space.basis[:10] - oracle.components_[:10]).max() < 1e-4


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_components_are_cut_down_to_the_rank(shape, dtype):
    eigenvalues = np.geomspace(1e7, 1e-1, 25)  # the least are far below what float32 resolves
    matrix, basis = with_spectrum(shape, eigenvalues)
    space = FaceSpace.fit(matrix.astype(dtype), K)
    assert_sound(space)
    assert space.eigenvalues * (shape[0] - 1) == pytest.approx(eigenvalues, rel=1e-3)
    assert np.abs(np.sum(space.basis * basis, axis=1)) == pytest.approx(1, abs=1e-4)


def test_duplicates_and_constant_columns(shape):
    matrix = np.random.default_rng(0).integers(0, 256, (6, shape[1]), np.uint8)[np.arange(shape[0]) % 6]
    matrix[:, 10:] = 255
    space = FaceSpace.fit(matrix, K)
    assert_sound(space)
    assert space.components == 5
    assert not space.basis[:, 10:].any()
    assert space.residual(matrix).max() < 0.01


@pytest.mark.parametrize(
    "eigenvalues",
    [
        np.r_[np.full(38, 9.0), np.linspace(1, 0.1, 50)],
        np.r_[np.full(36, 9.0), np.full(25, 3.0), np.full(25, 1.0)],
        np.r_[np.linspace(9.01, 9, 38), np.linspace(1, 0.1, 50)],
        np.r_[np.linspace(900, 500, 30), np.linspace(2, 1, 58)],
        np.ones(88),
    ],
    ids=["repeated", "terraced", "clustered", "cliff", "flat"],
)
def test_awkward_spectra_lose_no_variance(shape, eigenvalues):
    matrix, _ = with_spectrum(shape, eigenvalues)
    space = FaceSpace.fit(matrix, K)
    assert_sound(space)
    assert held(matrix, space.basis) > 0.9999 * eigenvalues[:K].sum()


def test_noise_keeps_as_much_as_scikit_learns_randomized_solver(shape):
    matrix = np.random.default_rng(0).standard_normal(shape, np.float32)
    matrix -= matrix.mean(axis=0)
    space, rival = FaceSpace.fit(matrix, K), PCA(K, svd_solver="randomized", random_state=0).fit(matrix)
    assert_sound(space)
    assert held(matrix, space.basis) > 0.9999 * held(matrix, rival.components_)


@pytest.mark.parametrize(
    ("shape", "needed"), [((50, 400), 7), ((400, 50), 30), ((800, 900), 5), ((900, 800), 200)]
)
def test_variance_keeps_the_fewest_components_that_hold_it(shape, needed):
    eigenvalues = 1 / np.arange(1, min(*shape, 400))
    matrix, _ = with_spectrum(shape, eigenvalues)
    share = (eigenvalues[:needed].sum() - eigenvalues[needed - 1] / 2) / eigenvalues.sum()
    assert FaceSpace.fit(matrix, variance=share).components == needed
    assert FaceSpace.fit(matrix, variance=1).components == len(eigenvalues)


def test_the_same_bits_on_any_number_of_threads_and_from_disk(shape):
    matrix = like_faces(shape).astype(np.uint8)
    spool = Spool(shape[1:], np.uint8, memory_bytes=0)
    spool.extend(matrix)
    fits = set()
    for threads, rows in [(1, matrix), (2, spool), (5, np.asfortranarray(matrix))]:
        with threadpool_limits(threads):
            space = FaceSpace.fit(rows, K)
        fits.add(
            (space.mean.tobytes(), space.basis.tobytes(), space.eigenvalues.tobytes(), space.total_variance)
        )
    assert len(fits) == 1


def blas_threads():
    return {lib["filepath"]: lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"}


def test_fits_at_once_agree_and_give_blas_its_threads_back():
    matrix = like_faces((200, 300))
    before = blas_threads()
    with ThreadPoolExecutor(4) as pool:
        bases = {space.basis.tobytes() for space in pool.map(FaceSpace.fit, [matrix] * 12)}
    assert len(bases) == 1
    assert blas_threads() == before


def test_another_thread_may_be_the_last_under_the_limit():
    before = blas_threads()
    with ThreadPoolExecutor(1) as other:
        with ONE_BLAS_THREAD:
            other.submit(ONE_BLAS_THREAD.__enter__).result()
        assert set(blas_threads().values()) <= {1}
        other.submit(ONE_BLAS_THREAD.__exit__).result()
        assert blas_threads() == before
        with threadpool_limits(3):  # and limits are the user's to set again
            assert 3 in blas_threads().values()


def test_a_blas_loaded_under_the_limit_is_limited_too_and_freed_with_the_rest():
    code = """
import numpy
from threadpoolctl import threadpool_info
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.workers import ONE_BLAS_THREAD
threads = lambda: {library["num_threads"] for library in threadpool_info()}
before = threads()
with ONE_BLAS_THREAD:
    FaceSpace.fit(numpy.eye(3))
    print(threads() <= {1})
print(threads() == before)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "True"]


def test_many_rows_are_streamed():
    distinct = like_faces((1000, 1010)).astype(np.uint8)
    spool = Spool((1010,), np.uint8, memory_bytes=0)
    for _ in range(110):  # 440 MB as float32
        spool.extend(distinct)
    expected = FaceSpace.fit(distinct, 10)
    tracemalloc.start()
    try:
        with threadpool_limits(2):
            space = FaceSpace.fit(spool, 10)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 60e6
    assert space.mean == pytest.approx(expected.mean, abs=1e-3)
    assert space.explained_variance_ratio == pytest.approx(expected.explained_variance_ratio, abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=14)), st.booleans(), st.booleans())
def test_any_pixels_give_a_sound_basis_of_their_rank(matrix, center, standardize):
    space = FaceSpace.fit(matrix, center=center, standardize=standardize)
    assert_sound(space)
    used = np.ptp(matrix, axis=0) > 0 if standardize else np.full(matrix.shape[1], True)
    offsets = (matrix - center * matrix.mean(axis=0)) * used
    assert space.components == np.linalg.matrix_rank(offsets, tol=1e-9)
    assert space.explained_variance_ratio.sum() == pytest.approx(min(space.components, 1), abs=1e-5)
    assert space.reconstruct(space.project(matrix))[:, used] == pytest.approx(matrix[:, used], abs=0.1)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.integers(0, 2**32), st.integers(2, 30), st.integers(1, 30))
def test_projection_obeys_pythagoras_at_every_k(seed, count, width):
    *faces, probe = np.random.default_rng(seed).integers(0, 256, (count + 1, width))
    space = FaceSpace.fit(faces)
    for k in range(space.components + 1):
        whole = np.hypot(np.linalg.norm(space.project(probe, k)), space.residual(probe, k))
        assert whole == pytest.approx(np.linalg.norm(probe - space.mean), rel=1e-4)
