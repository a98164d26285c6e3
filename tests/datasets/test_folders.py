"""Folders and zips as people keep them."""

import os
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.listings import find, labels_of, reasons_of, write_folder, write_zip
from support.picture_files import dot

from eigenfaces.core.limits import Limits
from eigenfaces.datasets.find import find_pictures
from eigenfaces.datasets.names import natural_key
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.datasets.sample import sample_dataset, sample_picture
from eigenfaces.errors import DatasetError, InvalidInputError, NotFoundError, PictureError, TooLargeError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links and names of any bytes")


def pictures(*names):
    return {name: dot(level) for level, name in enumerate(names)}


def content(dataset):
    return [(item.name, item.label, item.open().pixels()[0, 0]) for item in dataset.items]


@pytest.fixture(params=["folder", "zip", "zipped folder"])
def keep(request, tmp_path):
    """Writes files in each of the forms that must give the same data set."""

    def write(files):
        if request.param == "folder":
            return write_folder(tmp_path / "set", files)
        wrapper = "set/" if request.param == "zipped folder" else ""
        return write_zip(tmp_path / "set.zip", {wrapper + name: data for name, data in files.items()})

    return write


@pytest.mark.parametrize("label", ["名\u3000前", "می\u200cرود", "a\u00a0b"], ids=ascii)
def test_a_label_in_a_file_name_is_spelt_as_in_a_folders(keep, label):
    assert labels_of(find(keep(pictures(f"{label}.1.png")), label_regex="^([^.]+)")) == [label]


def test_a_folder_a_person_in_natural_order(keep):
    dataset = find(keep(pictures("s10/1.png", "s2/10.PNG", "s2/9.JPG", "007/a", "7/a.bad", "NA/2020/a.png")))
    assert content(dataset) == [
        ("007/a", "007", 3),
        ("7/a.bad", "7", 4),
        ("NA/2020/a.png", "NA", 5),
        ("s2/9.JPG", "s2", 2),
        ("s2/10.PNG", "s2", 1),
        ("s10/1.png", "s10", 0),
    ]
    assert dataset.skipped == []
    assert dataset.notes == ["Folders inside 'NA' count as that same person's."]


def test_clutter_is_ignored_and_other_strays_are_named(keep):
    clutter = [".DS_Store", "a/._1.png", "a/Thumbs.db", "a/desktop.ini", "__MACOSX/a/1.png", "a/@eaDir/1.png"]
    strays = {
        "README": b"hello",
        "empty/": b"",
        "empty/inner/": b"",
        "index.csv": b"",
        "b/notes.txt": b"",
        "cover.png": dot(0),
    }
    dataset = find(keep(pictures("a/1.png", "b/1.png", *clutter) | strays))
    assert content(dataset) == [("a/1.png", "a", 0), ("b/1.png", "b", 1)]
    reasons = reasons_of(dataset)
    assert reasons.keys() == {"README", "b/notes.txt", "cover.png", "empty/", "index.csv"}
    assert "give its own path" in reasons["index.csv"]
    assert reasons["empty/"] == "The folder holds no pictures."
    assert "not a JPEG" in reasons["README"] and "nobody's folder" in reasons["cover.png"]


def test_both_unicode_forms_are_one_person(keep):
    dataset = find(keep(pictures("Cafe\u0301/1.png", "Caf\u00e9/2.png", "名前/1.png", "a\x1bb/1.png")))
    assert content(dataset) == [
        ("Café/1.png", "Café", 0),
        ("Café/2.png", "Café", 1),
        ("名前/1.png", "名前", 2),
    ]
    assert "control character" in reasons_of(dataset)["a\\x1bb/1.png"]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["1.png", "2.png"], [None, None]),
        (["1.png", "2.png", "thumbnails/1.png"], [None, None]),
        (["wrap/a/1.png", "wrap/b/1.png"], ["a", "b"]),
        (["wrap/wrap/a/1.png", "wrap/wrap/b/1.png"], ["a", "b"]),
        (["wrap/cover.png", "wrap/a/1.png", "wrap/b/1.png"], ["a", "b"]),
        (["wrap/a/1.png"], ["a"]),
        (["a/1.png", "a/2.png"], ["a", "a"]),
        (["a/1.png", "a/old/2.png", "a/old/3.png"], ["a", "a", "a"]),
        (["a/2023/1.png", "a/2024-05 trip/1.png"], ["a", "a"]),
    ],
)
def test_wrappers_are_told_from_a_household_of_one(keep, names, labels):
    assert labels_of(find(keep(pictures(*names)))) == labels


def test_labels_from_file_names(keep):
    path = keep(pictures("s1.happy", "s1.sad", "more/s2.sad", "cover"))
    dataset = find(path, label_regex=r"^([^.]+)\.")
    assert labels_of(dataset) == ["s2", "s1", "s1"]
    assert reasons_of(dataset) == {"cover": "Its name does not match --label-regex."}
    assert labels_of(find(path, label_regex=r"s\d")) == ["s2", "s1", "s1"]
    with pytest.raises(DatasetError, match="matches no file name"):
        find(path, label_regex="^x")
    with pytest.raises(InvalidInputError, match="not a regular expression"):
        find(path, label_regex="(")


def test_only_and_exclude(tmp_path):
    write_folder(tmp_path, pictures("a/1.png", "a/Ambient.png", "[a]/1.png", "\u00eb/1.png"))
    assert labels_of(find(tmp_path, only=("e\u0308", " a"))) == ["a", "a", "ë"]
    assert labels_of(find(tmp_path, exclude=("[a]", "*Ambient*"))) == ["a", "ë"]
    for options in ({"only": ("a", "typo")}, {"exclude": ("typo",)}):
        with pytest.raises(DatasetError, match=r"'typo'.* Its labels are '\[a\]', 'a', 'ë'"):
            find(tmp_path, **options)
    with pytest.raises(DatasetError, match="leave no picture"):
        find(tmp_path, only=("a",), exclude=("a",))


def test_other_sets_may_lack_what_the_shared_options_name(tmp_path):
    write_folder(tmp_path, pictures("a/1.png", "b/1.png"))
    options = DatasetOptions(only=("a", "absent"), exclude=("gone",), label_column="name")
    with pytest.raises(DatasetError, match="--label-column is for a CSV or TSV table"):
        find_pictures(tmp_path, options)
    assert labels_of(find_pictures(tmp_path, options.for_test(None))) == ["a"]
    assert labels_of(find_pictures(tmp_path, options.for_others())) == ["a", "b"]


def test_a_single_picture(tmp_path):
    assert content(find(write_folder(tmp_path, pictures("face")) / "face")) == [("face", None, 0)]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "Cannot read .*missing: No such file"),
        ("empty", "Found no usable picture .* It is empty"),
        ("words", "Skipped a.txt: It is not a JPEG"),
        ("set.xlsx", "Export it as CSV"),
        ("set.tar.gz", "Unpack it"),
        ("cut.zip", "damaged or cut short"),
        ("binary", "not UTF-8 text"),
    ],
)
def test_what_is_no_data_set(tmp_path, name, message):
    files = {"empty/": b"", "words/a.txt": b"a", "set.xlsx": b"PK\3\4", "set.tar.gz": b"", "binary": b"\0\1"}
    write_folder(tmp_path, files | {"cut.zip": b"PK\3\4"})
    with pytest.raises(DatasetError, match=message):
        find(tmp_path / name)


@linux_only
def test_links_pipes_and_names_that_are_not_text(tmp_path):
    write_folder(tmp_path, pictures("set/a/\udcff.png", "elsewhere/1.png", "set/\udcff/1.png"))
    root = tmp_path / "set"
    for name, target in {"b": "../elsewhere", "a/up": "../..", "gone.png": "nothing", "self": "self"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "a/pipe.png")
    dataset = find(root)
    assert content(dataset) == [("a/\\udcff.png", "a", 0), ("b/1.png", "b", 1)]
    assert reasons_of(dataset).keys() == {"a/up/", "gone.png", "self", "a/pipe.png", "\\udcff/1.png"}


def test_zip_names_from_other_systems_and_paths_that_climb(tmp_path):
    path = write_zip(tmp_path / "set.zip", pictures("a\\1.png", "./XX/1.png", "../../c/1.png", "/d/1.png"))
    path.write_bytes(path.read_bytes().replace(b"XX/", "ë/".encode()))  # UTF-8 without its flag
    assert content(find(path)) == [
        ("a/1.png", "a", 0),
        ("c/1.png", "c", 2),
        ("d/1.png", "d", 3),
        ("ë/1.png", "ë", 1),
    ]
    assert list(tmp_path.iterdir()) == [path]


def test_a_name_twice_in_a_zip_is_reported(tmp_path):
    dataset = find(write_zip(tmp_path / "set.zip", pictures("a/1.png", "./a/1.png")))
    assert content(dataset) == [("a/1.png", "a", 1)]
    assert "same name" in reasons_of(dataset)["a/1.png"]


def test_zip_limits(tmp_path):
    path = write_zip(tmp_path / "set.zip", {"1.png": bytes(1_000_000)})
    with pytest.raises(TooLargeError, match=r"unpacks to 1,000,000 bytes .* --max-unpacked-bytes"):
        find(path, limits=Limits(max_unpacked_bytes=999_999))
    with pytest.raises(TooLargeError, match="--max-bytes"):
        find(path).items[0].open(Limits(max_bytes=999_999))

    path.write_bytes(
        path.read_bytes().replace((1_000_000).to_bytes(4, "little"), (100).to_bytes(4, "little"))
    )
    with pytest.raises(PictureError, match="zip is damaged"):
        find(path).items[0].open()


def test_zips_that_must_be_unpacked_first(tmp_path):
    path = write_zip(tmp_path / "set.zip", pictures("1.png"), zipfile.ZIP_BZIP2)
    with pytest.raises(DatasetError, match="not compressed with Deflate"):
        find(path)
    data = bytearray(write_zip(path, pictures("1.png")).read_bytes())
    data[data.index(b"PK\1\2") + 8] |= 1
    path.write_bytes(data)
    with pytest.raises(DatasetError, match="password"):
        find(path)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), min_size=1, max_size=3))
def test_an_altered_zip_gives_its_own_pictures_or_our_error(tmp_path_factory, changes):
    path = write_zip(tmp_path_factory.getbasetemp() / "altered.zip", pictures("a/1.png", "b/2"))
    data = bytearray(path.read_bytes())
    for position, value in changes:
        data[position % len(data)] = value
    path.write_bytes(data)
    try:
        found = content(find(path))
    except (DatasetError, PictureError, TooLargeError):
        return
    assert set(found) <= {("a/1.png", "a", 0), ("b/2", "b", 1)}


@settings(derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 10**12), st.integers(0, 200)), unique=True))
def test_numbers_in_names_sort_as_numbers(pairs):
    assert sorted(pairs, key=lambda pair: natural_key("s{}/{}.png".format(*pair))) == sorted(pairs)


def test_the_sample():
    dataset = sample_dataset([1, 10])
    assert [item.name for item in dataset.items[:3]] == ["s1/1.png", "s1/10.png", "s2/1.png"]
    assert labels_of(dataset)[::2] == [f"s{person}" for person in range(1, 41)]
    assert dataset.items[-1].open().data == sample_picture(40, 10)
    with pytest.raises(NotFoundError):
        sample_picture(41, 1)


@pytest.mark.data
def test_public_sets_with_their_stray_files(data_dir):
    orl = find(data_dir / "orl")
    assert (len(orl.items), len(set(labels_of(orl))), list(reasons_of(orl))) == (400, 40, ["README"])
    yale_a = find(data_dir / "yale-a", label_regex="^([^.]+)")
    assert (len(yale_a.items), len(set(labels_of(yale_a))), yale_a.skipped) == (165, 15, [])
    yale_b = find(data_dir / "yale-b", exclude=("*Ambient*",))
    assert (len(yale_b.items), len(set(labels_of(yale_b))), len(yale_b.skipped)) == (19 * 64, 19, 39)
