"""Kills, backups and restores, in both stores."""

import pytest
from support import gallery_process
from support.toy_gallery import Toy, contents

from eigenfaces.errors import GalleryError
from eigenfaces.gallery.backup import back_up, restore

MODEL = Toy({1: "s1", 2: "s1", 3: "s2"})


def test_acknowledged_writes_survive_kills_and_no_write_is_left_half_done(opened, location):
    watching = opened(MODEL, location)
    for first, lines in ((1000, 3), (2000, 14), (3000, 25)):
        code = f"""
            gallery = model.open(location)
            for n in itertools.count({first}, 4):
                pair = [model.face(n, f"p{{n}}"), model.face(n + 1, f"p{{n}}")]
                gallery.add([*pair, model.face(n + 2, "brief")])
                gallery.delete_person("brief")
                print(n)
        """
        with gallery_process.start(location, code) as process:
            acknowledged = [int(process.stdout.readline()) for _ in range(lines)]
            process.kill()
            acknowledged += map(int, process.stdout.read().split())
        found = contents(opened(MODEL, location))
        assert found == contents(watching)
        assert all(found[n] == found[n + 1] == f"p{n}" and n + 2 not in found for n in acknowledged)
        unfinished = acknowledged[-1] + 4
        assert (unfinished in found) == (unfinished + 1 in found)


def test_a_running_worker_follows_a_restore(opened, location, tmp_path):
    gallery, idle = opened(MODEL, location), opened(MODEL, location)
    gallery.add([MODEL.face(4, "s3")])
    gallery.rename("s1", "one")
    gallery.delete_person("s2")
    back_up(location, tmp_path / "backup.db")
    gallery.delete_person("s3")
    assert contents(idle) == {1: "one", 2: "one"}

    restore(tmp_path / "backup.db", location)
    gallery.add([MODEL.face(5, "s4")])  # the history is now as long as the one that `idle` knows
    assert contents(idle) == contents(gallery) == {1: "one", 2: "one", 4: "s3", 5: "s4"}


def test_a_backup_is_one_private_file_that_opens_as_a_gallery(opened, location, tmp_path):
    model = Toy(MODEL.labels)
    gallery = opened(model, location)
    gallery.add([model.face(picture, "s3") for picture in range(10, 310)])
    gallery.backup(tmp_path / "backups" / "first.db")
    [backup] = (tmp_path / "backups").iterdir()
    assert backup.stat().st_mode & 0o777 == 0o600
    assert contents(opened(model, backup)) == contents(gallery)
    assert model.embedded == []


def test_a_gallery_moves_between_stores(opened, location, tmp_path):
    opened(MODEL, tmp_path / "old.db").rename("s1", "one")
    running = opened(MODEL, location)
    restore(tmp_path / "old.db", location)
    assert contents(running) == {1: "one", 2: "one", 3: "s2"}


def test_an_untouched_gallery_can_be_backed_up_and_returned_to(opened, location, tmp_path):
    gallery = opened(MODEL, location)
    gallery.backup(tmp_path / "backup.db")
    gallery.delete_person("s1")
    restore(tmp_path / "backup.db", location)
    assert contents(gallery) == MODEL.labels


def test_mistakes_lose_nothing(opened, location, tmp_path):
    gallery, backup = opened(MODEL, location), tmp_path / "backup.db"
    gallery.add([MODEL.face(picture, "s3") for picture in range(10, 20)])
    with pytest.raises(GalleryError, match="There is no backup at"):
        restore(backup, location)
    gallery.backup(backup)
    with pytest.raises(GalleryError, match="a backup overwrites nothing"):
        gallery.backup(backup)
    with pytest.raises(GalleryError, match="Cannot write"):
        gallery.backup(backup / "inside.db")
    with pytest.raises(GalleryError, match="is the gallery itself"):
        restore(backup, backup)
    backup.write_bytes(backup.read_bytes()[:-20_000])
    with pytest.raises(GalleryError, match=r"backup\.db is damaged"):
        restore(backup, location)
    assert gallery.counts() == (3, 13)
