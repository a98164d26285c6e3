"""Tables of pictures as spreadsheets save them."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.listings import find, labels_of, reasons_of, write_folder
from support.picture_files import dot

from eigenfaces.datasets.names import as_typed
from eigenfaces.errors import DatasetError, InvalidInputError, PictureError

CLEAN = "image,label,height\ndb/1.png,007,1.75\ndb/2.png,7,1.6\ndb/3.png,NA,2\n"
EXPECTED = [(1, "007", {"height": "1.75"}), (2, "7", {"height": "1.6"}), (3, "NA", {"height": "2"})]
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    root = write_folder(tmp_path_factory.mktemp("table"), {f"db/{n}.png": dot(n) for n in range(1, 4)})
    write_folder(root, {"db/e\u0308.png": dot(4), "db/plain": dot(5)})

    def write(text):
        (root / "index.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return root / "index.csv"

    return write


def content(dataset):
    return [(item.open().pixels()[0, 0], item.label, item.attributes) for item in dataset.items]


@pytest.mark.parametrize("pattern", [None, "{image}"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " ;  "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,,\n"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("image,label", "Image, LABEL"),
        CLEAN.replace("1.75", '"1,75"').replace("1.6", '"1,6"').replace("NA", ' "NA" '),
        SEMICOLONS.replace("1.75", "1,75").replace("1.6", "1,6"),
        "\ufeff" + CLEAN.rstrip(),
        "sep=;\n" + SEMICOLONS,
        "Staff, by floor, by room, by desk\n\n" + SEMICOLONS,
        "Staff,,\nExported,2024,by hand\n" + CLEAN,
    ],
)
def test_every_spelling_gives_the_clean_files_result(table, text, pattern):
    dataset = find(table(text), image_pattern=pattern)
    assert (content(dataset), dataset.skipped) == (EXPECTED, [])


def test_a_pattern_a_label_column_and_the_tables_order(table):
    path = table("Title\nNum ;Name;Folder;Sex\n3 ; Cafe\u0301 ;db; M\n1 ; B ;db; H\n")
    dataset = find(path, image_pattern="{folder}/{Num}.png", label_column="Sex")
    assert content(dataset) == [
        (3, "M", {"Name": "Café", "Folder": "db"}),
        (1, "H", {"Name": "B", "Folder": "db"}),
    ]
    assert dataset.notes == ["Took line 1 of index.csv for a title or header: 'Title'."]


def test_without_a_label_column(table):
    dataset = find(table("file,name\ndb/\u00eb.png,a\ndb/plain,b\n"))
    assert content(dataset) == [(4, None, {"name": "a"}), (5, None, {"name": "b"})]
    assert dataset.notes == ["index.csv has no labels. --label-column can name one of 'name'."]


def test_numbers_beside_the_paths_do_not_make_a_matrix(table):
    dataset = find(table("image,a,b,c,d,e\ndb/1.png,1,0,1,0,1\n"))
    assert content(dataset) == [(1, None, {"a": "1", "b": "0", "c": "1", "d": "0", "e": "1"})]


def test_no_row_goes_in_silence(table):
    rows = ",a,1\ndb/1.png,Surname, Name,1\ndb/2.png,,1\nimage,label,height\ndb/gone.png,a\n"
    dataset = find(table(CLEAN + rows))
    assert labels_of(dataset) == ["007", "7", "NA", "a"]
    assert [(name, reason.partition(".")[0]) for name, reason in reasons_of(dataset).items()] == [
        ("line 5", "It names no picture: 'image' is empty"),
        ("line 6", "It has 4 cells and the header has 3"),
        ("line 8", "It repeats the header"),
        ("db/2.png", "The label is empty"),
    ]
    with pytest.raises(PictureError, match="no such file"):
        dataset.items[-1].open()


def test_a_missing_first_picture_is_not_taken_for_a_title(table):
    dataset = find(table("image,name\ngone.png,a\nnone,b\ndb/1.png,c\n"), label_column="name")
    assert labels_of(dataset) == ["a", "b", "c"]


def test_a_comma_that_may_mark_thousands_is_not_guessed(table):
    dataset = find(table("image;label;pay\ndb/1.png;a;1,250\n"))
    assert dataset.items[0].attributes == {"pay": "1,250"}
    assert "'pay' stays text" in dataset.notes[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
        (CLEAN.replace("NA", "ë").encode("cp1252"), {}, "not UTF-8"),
        (CLEAN.replace("007", '"007'), {}, "line 2: .* unclosed quote"),
        (CLEAN.replace("007", '"007').replace("NA", '"NA'), {}, "line 2: .* unclosed quote"),
        (CLEAN.partition("\n")[2], {}, "has no header"),
        ("Title\n" + CLEAN.partition("\n")[2], {}, "has no header"),
        (CLEAN.replace("height", "label"), {}, "two columns are named 'label'"),
        (CLEAN, {"label_column": "who"}, "no column 'who'.* 'image', 'label', 'height'"),
        (CLEAN, {"image_pattern": "{id}.png"}, "no column 'id'"),
        (CLEAN, {"labels": "labels.txt"}, "--labels is for a matrix"),
        ("id,name\n1,a\n", {}, "--image-pattern .* 'id', 'name'"),
        ("left,right\ndb/1.png,db/2.png\n", {}, "Several columns"),
    ],
)
def test_the_message_names_the_cause(table, text, options, message):
    with pytest.raises(DatasetError, match=message):
        find(table(text), **options)


def test_a_pattern_must_name_a_column(table):
    with pytest.raises(InvalidInputError, match="names no column"):
        find(table(CLEAN), image_pattern="db/*.png")


CELLS = st.text(" ,;|\"'\\a7ëש名{}#", min_size=1, max_size=8).map(lambda text: as_typed(f"x{text}"))


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t|"), st.booleans())
def test_what_a_csv_writer_wrote_comes_back(table, rows, separator, quote_all):
    path = table("")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(
            file, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
        )
        writer.writerows([("label", "image", "note"), *((label, "db/1.png", note) for label, note in rows)])
    assert [(item.label, item.attributes["note"]) for item in find(path).items] == rows


@pytest.mark.data
def test_congress(data_dir):
    dataset = find(data_dir / "congress/index.csv", image_pattern="db/{Num}c.jpg")
    faces = np.array([item.open().pixels("mean").ravel() for item in dataset.items], float)
    assert (faces.shape, dataset.skipped) == ((348, 85 * 86), [])
    assert {item.attributes["Gender"] for item in dataset.items} == {"H", "M"}
    faces -= faces.mean(axis=0)
    variances = np.linalg.eigvalsh(faces @ faces.T)[::-1]
    assert variances[:2] / variances.sum() == pytest.approx([0.3171, 0.0948], abs=5e-5)
