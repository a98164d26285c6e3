import threading

import pytest
from joblib import cpu_count
from support.listings import find, write_folder, write_zip
from support.picture_files import dot

from eigenfaces.core.limits import Limits
from eigenfaces.datasets.dataset import Dataset
from eigenfaces.datasets.reading import read_each
from eigenfaces.errors import DatasetError, NoFaceError


def level(item, picture):
    return picture.pixels()[0, 0]


@pytest.fixture
def many(tmp_path):
    items = find(write_zip(tmp_path / "set.zip", {f"{n}.png": dot(n) for n in range(250)})).items
    return Dataset("many", items * 4 * cpu_count())


def test_results_come_in_order_with_progress(many):
    reports = []
    results = list(read_each(many, level, [], lambda *report: reports.append(report), "Looking"))
    assert results == [(item, index % 250) for index, item in enumerate(many.items)]
    assert reports == sorted(reports) and reports[-1] == ("Looking", len(results), len(results))


@pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")
def test_pictures_are_worked_on_at_once(many):
    both = threading.Barrier(2, timeout=60)
    results = read_each(Dataset("two", many.items[:2]), lambda *_: both.wait(), [])
    assert {arrival for _, arrival in results} == {0, 1}


def test_bad_files_are_named_and_skipped(tmp_path):
    good = {f"{n}.png": dot(n) for n in range(1, 5)}
    bad = {"cut.png": dot(9)[:45], "empty.jpg": b"", "gone.png": b"", "long.png": dot(9) + bytes(999)}
    dataset = find(write_folder(tmp_path, good | bad), limits=Limits(max_bytes=500))
    (tmp_path / "gone.png").unlink()
    skipped = []
    assert [result for _, result in read_each(dataset, level, skipped)] == [1, 2, 3, 4]
    assert [entry.name for entry in skipped] == list(bad)
    for entry, cause in zip(skipped, ["cut short", "empty", "No such file", "--max-bytes"], strict=True):
        assert cause in entry.reason


def test_a_mostly_broken_set_is_an_error(tmp_path):
    dataset = find(write_folder(tmp_path, {"1.png": dot(1), "2.png": b"", "3.png": b"?"}))
    with pytest.raises(DatasetError, match=r"at least 2 of 3 pictures. The first is 2.png: .* empty"):
        list(read_each(dataset, level, []))


def test_pictures_without_faces_are_not_broken(many):
    def no_face(item, picture):
        raise NoFaceError("No face.")

    skipped = []
    assert list(read_each(many, no_face, skipped)) == []
    assert len(skipped) == len(many.items)


@pytest.mark.parametrize("where", ["work", "progress", "caller"])
def test_an_interruption_stops_the_threads_early(many, where):
    worked = []

    def interrupt_in(place):
        if place == where:
            raise KeyboardInterrupt

    def work(item, picture):
        worked.append(item)
        interrupt_in("work")

    with pytest.raises(KeyboardInterrupt):
        for _ in read_each(many, work, [], lambda *_: interrupt_in("progress")):
            interrupt_in("caller")
    assert len(worked) <= 4 * cpu_count()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("read")]
