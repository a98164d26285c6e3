import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenfaces.datasets.spool import Spool
from eigenfaces.errors import InvalidInputError

ROWS = np.arange(20 * 6, dtype=np.int16).reshape(20, 2, 3)


@pytest.fixture(params=[10**6, 100, 0], ids=["in memory", "spilled part-way", "on disk"], scope="module")
def spool(request):
    spool = Spool((2, 3), np.int16, memory_bytes=request.param)
    spool.extend(ROWS[:5])
    for row in ROWS[5:15]:
        assert np.array_equal(spool[0], ROWS[0])  # reading between writes loses no place
        spool.append(row)
    spool.extend([])
    spool.extend(np.asfortranarray(ROWS[15:]))
    return spool


positions = st.integers(-20, 19)
masks = st.lists(st.booleans(), min_size=20, max_size=20)


@settings(derandomize=True, deadline=None, database=None)
@given(index=positions | st.slices(20) | st.lists(positions) | masks)
def test_indexes_like_an_array(spool, index):
    assert (spool.shape, spool.dtype, len(spool)) == (ROWS.shape, ROWS.dtype, 20)
    np.testing.assert_array_equal(spool[index], ROWS[index], strict=True)


@pytest.mark.parametrize("index", [20, -21, [0, 20], (0, 1), [1.5], [True], [[0]]])
def test_a_bad_index_is_refused(spool, index):
    with pytest.raises(IndexError):
        spool[index]


def test_a_row_of_another_shape_is_refused(spool):
    with pytest.raises(InvalidInputError, match=r"shape \(2, 3\), got \(3, 2\)"):
        spool.append(ROWS[0].T)


def test_rows_are_copies(spool):
    spool[:][:] = -1
    assert np.array_equal(spool[:], ROWS)


def test_threads_may_read_at_once(spool):
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(spool.__getitem__, [*range(20)] * 50)), [*ROWS] * 50)


def test_an_empty_spool():
    assert Spool((4,), np.uint8)[:].shape == (0, 4)


@pytest.mark.parametrize("memory_bytes", [0, 50_000], ids=["while appending", "while spilling"])
def test_a_full_disk_is_one_clear_error_and_loses_no_row(memory_bytes):
    code = f"""
import resource, numpy as np
from eigenfaces.datasets.spool import Spool
from eigenfaces.errors import DatasetError
resource.setrlimit(resource.RLIMIT_FSIZE, (10_500, 10_500))
spool = Spool((1000,), np.uint8, {memory_bytes})
try:
    for n in range(100):
        spool.append(np.full(1000, n))
except DatasetError as error:
    print(error)
assert len(spool) == n and (spool[:].T == np.arange(n)).all()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "set TMPDIR" in done.stdout
