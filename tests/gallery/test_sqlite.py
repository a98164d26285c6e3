"""The default store as a file: its privacy, erasure, and what can go wrong with it."""

import random
import re
import shutil
import sqlite3
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support import gallery_process
from support.gallery_process import ask, start_worker
from support.toy_gallery import Toy, contents, crop, digest, id_of

from eigenfaces.errors import GalleryError, NotFoundError
from eigenfaces.gallery import sqlite

MODEL = Toy({1: "s1", 2: "s1", 3: "s2"})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store" / "people #1?.db"


def fill(path, pictures):
    with closing(MODEL.open(path)) as gallery:
        gallery.add([MODEL.face(picture, f"p{picture % 5}") for picture in pictures])
        return contents(gallery)


def on_disk(path):
    """Read by another process: closing a file here would drop this process's SQLite locks on it."""
    return subprocess.run(["cat", *path.parent.iterdir()], capture_output=True, check=True).stdout


def test_only_a_write_makes_the_file_and_only_its_owner_can_read_it(opened, path):
    gallery = opened(MODEL, path)
    gallery.search(MODEL.vector(1))
    gallery.add([MODEL.face(1, "s1")])
    with pytest.raises(NotFoundError):
        gallery.delete_person("s3")
    assert not path.parent.exists()
    gallery.add([MODEL.face(4, "s3")])
    assert [file.stat().st_mode & 0o777 for file in path.parent.iterdir()] == [0o600] * 3


def test_an_empty_file_becomes_a_private_gallery(opened, tmp_path):
    (path := tmp_path / "made.db").touch(0o644)
    opened(MODEL, path).add([MODEL.face(4, "s3")])
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


def test_deletion_leaves_no_picture_vector_or_name_in_the_files(opened, path):
    other_model, pictures = Toy({}, "other", "euclidean"), list(range(100, 220))
    gallery = opened(MODEL, path)
    gallery.add([MODEL.face(picture, f"first-name-{picture // 2}.") for picture in pictures])
    opened(other_model, path)

    def traces(picture):
        vectors = MODEL.vector(picture).astype("<f2"), other_model.vector(picture)
        return [crop(picture)[:24], crop(picture)[-16:], *(vector.tobytes()[:16] for vector in vectors)]

    with start_worker(path) as worker:
        before = on_disk(path)
        assert all(trace in before for trace in [*traces(100), b"first-name-50."])
        gallery.rename("s1", "trained-name")
        gallery.delete_person("trained-name")
        people = random.Random(0).sample(range(50, 110), 40)
        for person in people[:-1]:
            if person % 3 == 0:
                gallery.rename(f"first-name-{person}.", "second-name")
            gallery.delete_person(f"first-name-{person}." if person % 3 else "second-name")
        for face in gallery.faces(f"first-name-{people[-1]}.").faces:
            gallery.delete_face(face.id)
        after = on_disk(path)
        assert ask(worker, "gallery.counts()") == "(21, 41)"
    gone = [b"trained-name", b"second-name", digest(1).encode()]
    for person in people:
        gone += [b"first-name-%d." % person, digest(2 * person).encode(), *traces(2 * person)]
    assert [trace for trace in gone if trace in after] == []


def test_rebalancing_leaves_no_copy_of_a_deleted_name(path):
    """It is rare, so this takes thousands of names, and goes to the table directly to be quick."""
    chance = random.Random(2)
    names = [b"<%d>" % number + b"x" * chance.randrange(190) for number in range(3000)]
    gone = chance.sample(range(3000), 2100)
    with closing(sqlite.SqliteStore(path)) as store, store.writing(erases=True) as session:
        rows = [(f"{number:032}", name) for number, name in enumerate(names)]
        session.run_many("INSERT INTO eigenfaces_names (person, name) VALUES (?, ?)", rows)
        session.run_many(
            "DELETE FROM eigenfaces_names WHERE person = ?", [rows[number][:1] for number in gone]
        )
    assert set(map(int, re.findall(rb"<(\d+)>", on_disk(path)))) == set(range(3000)) - set(gone)


def test_a_gallery_of_the_first_format_still_opens(opened, tmp_path):
    path = shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path)
    model = Toy({1: "s1", 2: "s1", 3: "s2", 6: "s1", 7: "s2"})
    gallery = opened(model, path)
    assert contents(gallery) == {2: "one", 6: "one", 4: "one", 5: "名前"}
    assert (gallery.search(model.vector(5)).chosen.label, model.embedded) == ("名前", [])
    assert [new for _, new in gallery.add([model.face(5, "名前"), model.face(8, "s2")])] == [False, True]


def test_an_erasure_that_a_reader_holds_up_says_so_and_is_finished_later(opened, path, monkeypatch):
    monkeypatch.setattr(sqlite, "PATIENCE", 0.1)
    gallery = opened(MODEL, path)
    gallery.add([MODEL.face(4, "a-name")])
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM eigenfaces_faces").fetchall()
        with pytest.raises(
            GalleryError, match="The change is made, but what it removed is still in the files"
        ):
            gallery.delete_person("a-name")
        assert contents(gallery) == MODEL.labels
    gallery.add([MODEL.face(5, "s3")])
    assert b"a-name" not in on_disk(path)


def test_a_locked_gallery_answers_searches_and_refuses_writes(opened, path):
    before, gallery = fill(path, [4]), opened(MODEL, path)
    with closing(sqlite3.connect(path)) as other, ThreadPoolExecutor(1) as pool:
        other.execute("BEGIN EXCLUSIVE")
        write = pool.submit(gallery.add, [MODEL.face(5, "s3")])
        assert contents(opened(Toy(MODEL.labels, "new"), path)) == before
        assert gallery.search(MODEL.vector(4)).chosen.label == "p4"
        assert not write.done()
        with pytest.raises(GalleryError, match=r"database is locked.*Nothing was changed"):
            write.result()
    assert contents(gallery) == before
    assert gallery.add([MODEL.face(5, "s3")])[0][1]


def execute(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(sql)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("not a database " * 100), r"is damaged \(file is not a database\)"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged.*restore a backup"),
        (lambda path: (path.unlink(), execute(path, "CREATE TABLE notes (x)")), "another program's database"),
        (lambda path: execute(path, "UPDATE eigenfaces_gallery SET version = 99"), "has format 99.*Upgrade"),
    ],
    ids=["text", "cut-short", "foreign", "newer"],
)
def test_an_unusable_file_is_refused_and_left_as_it_is(path, spoil, message):
    fill(path, [4])
    spoil(path)
    before = on_disk(path)
    with pytest.raises(GalleryError, match=message):
        MODEL.open(path)
    assert on_disk(path) == before


def test_a_folder_is_no_gallery(tmp_path):
    with pytest.raises(GalleryError, match="It must be a file"):
        MODEL.open(tmp_path)


def test_damage_anywhere_is_refused_or_changes_no_answer(path):
    fill(path, range(10, 14))
    with closing(MODEL.open(path)) as gallery:
        gallery.rename("s1", "one")
        gallery.delete_person("s2")
        gallery.delete_face(id_of(gallery, 10))
        expected = gallery.faces(), gallery.search(MODEL.vector(11), top=9).nearest
    whole, refused = path.read_bytes(), 0
    for start in range(0, len(whole), 512):
        for junk in (bytes(512), random.Random(start).randbytes(512)):
            path.write_bytes(whole[:start] + junk + whole[start + 512 :])
            try:
                with closing(MODEL.open(path)) as gallery:
                    assert (gallery.faces(), gallery.search(MODEL.vector(11), top=9).nearest) == expected, (
                        start
                    )
            except GalleryError:
                refused += 1
    assert refused > 50


def test_a_damaged_vector_is_made_again_from_its_crop(opened, path):
    fill(path, [4])
    execute(path, "UPDATE eigenfaces_vectors SET vector = zeroblob(length(vector))")
    assert opened(MODEL, path).search(MODEL.vector(4)).chosen.distance == pytest.approx(0, abs=1e-4)


def test_a_read_only_folder_can_be_searched_by_any_model_but_not_written():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "people.db")
        before = fill(path, [4])
        path.chmod(0o444)
        path.parent.chmod(0o555)
        code = """
            model.open(location).close()  # import everything while still allowed to
            Toy().vector(1)
            if os.geteuid() == 0:
                os.setuid(65534)
            model.name = "new"
            for gallery in model.open(location), model.open(location + ".absent"):
                try:
                    gallery.add([model.face(5, "s3")])
                except GalleryError as error:
                    print(gallery.counts(), error)
        """
        existing, absent = gallery_process.run(path, code)
        assert existing.startswith("(3, 4)") and "in a folder that they may write" in existing
        assert absent.startswith("(2, 3)") and "Permission denied" in absent
        path.parent.chmod(0o700)
        with closing(MODEL.open(path)) as gallery:
            assert contents(gallery) == before


def test_a_full_disk_refuses_the_write_and_loses_nothing(opened, path):
    before = fill(path, [4])
    code = """
        gallery = model.open(location)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, -1))
        try:
            for picture in itertools.count(10):
                gallery.add([model.face(picture, "s3")])
        except GalleryError as error:
            print(picture, gallery.counts()[1], error, sep="\\n")
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        gallery.add([model.face(5, "s4")])
    """
    refused, count, message = gallery_process.run(path, code)
    assert "The disk is full or failing. Nothing was changed" in message
    added = dict.fromkeys(range(10, int(refused)), "s3")
    assert int(count) == len(before | added) > len(before)
    assert contents(opened(MODEL, path)) == before | added | {5: "s4"}


@pytest.mark.parametrize("size", [1, 200], ids=["smaller", "larger"])
def test_workers_follow_a_file_that_is_moved_into_place(opened, path, tmp_path, size):
    expected = fill(tmp_path / "other.db", range(100, 100 + size))
    gallery = opened(MODEL, path)
    with start_worker(path) as idle:
        gallery.add([MODEL.face(picture, "s3") for picture in range(10, 60)])
        assert ask(idle, "gallery.counts()") == "(3, 53)"
        (tmp_path / "other.db").rename(path)
        assert contents(gallery) == expected
        gallery.add([MODEL.face(4, "s4")])
        assert ask(idle, "gallery.rename('s4', 's5').faces") == "1"
    assert contents(gallery) == contents(opened(MODEL, path)) == expected | {4: "s5"}


@pytest.mark.parametrize("size", [1, 200], ids=["smaller", "larger"])
def test_a_lone_worker_follows_a_file_that_is_copied_over(path, tmp_path, size):
    expected = fill(tmp_path / "other.db", range(100, 100 + size))
    with start_worker(path) as worker:
        ask(worker, "gallery.add([model.face(picture, 's3') for picture in range(10, 60)])")
        shutil.copyfile(tmp_path / "other.db", path)
        assert ask(worker, "gallery.counts()[1]") == str(len(expected))
        ask(worker, "gallery.add([model.face(4, 's4')])")
    assert fill(path, []) == expected | {4: "s4"}


def test_workers_start_afresh_when_the_file_is_removed(opened, path):
    fill(path, range(10, 60))
    gallery = opened(MODEL, path)
    with start_worker(path) as idle:
        path.unlink()
        assert contents(gallery) == MODEL.labels
        gallery.add([MODEL.face(4, "s3")])
        assert ask(idle, "gallery.counts()") == "(3, 4)"


def test_a_gallery_opens_on_a_disk_that_is_already_full(opened, path):
    before = fill(path, [4])
    code = """
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, -1))
        model.name = "new"
        gallery = model.open(location)
        try:
            gallery.add([model.face(5, "s4")])
        except GalleryError as error:
            print(gallery.counts(), error)
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        model.open(location).add([model.face(5, "s4")])
        print(gallery.counts())
        gallery.add([model.face(6, "s4")])
    """
    full, with_room = gallery_process.run(path, code)
    assert full.startswith("(3, 4)") and "The disk is full" in full
    assert with_room == "(4, 5)"
    assert contents(opened(MODEL, path)) == before | {5: "s4", 6: "s4"}
