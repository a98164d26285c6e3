"""Matrices of pixels and their label files."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.listings import find, labels_of, reasons_of

from eigenfaces.errors import DatasetError

FACES = np.random.default_rng(0).integers(0, 256, (3, 4, 4), np.uint8)
FACES[1] = np.eye(4)  # nearly black, which is not the same as lying in 0–1
ROWS = FACES.reshape(3, 16)
HEADER = ",".join(f"pixel{n}" for n in range(16))


def as_text(rows=ROWS, separator=",", spell=str):
    return "".join(separator.join(map(spell, row)) + "\n" for row in rows.tolist())


def with_comma(value):
    return f"{value / 255:.4f}".replace(".", ",")


def prefixed(*firsts):
    return "".join(f"{first},{line}\n" for first, line in zip(firsts, as_text().split(), strict=True))


def pixels_of(dataset, tone="luma"):
    return np.array([item.open().pixels(tone) for item in dataset.items])


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    root = tmp_path_factory.mktemp("matrix")

    def write(content, name="faces"):
        with (root / name).open("wb") as file:
            if isinstance(content, str):
                file.write(content.encode())
            else:
                np.save(file, content)
        return root / name

    return write


@pytest.mark.parametrize(
    "content",
    [
        *(as_text(separator=separator) for separator in (",", ", ", " , ", ";", "\t", "|", " ", "   ")),
        *(as_text(separator=separator, spell=with_comma) for separator in ";\t "),
        as_text(spell=lambda value: f'"{with_comma(value)}"'),
        as_text(ROWS / 255, " ", "{:.18e}".format),
        as_text(ROWS + 0.0),
        "\ufeff" + as_text().replace("\n", ",,\r\n\r\n"),
        "Faces, 2024\n\n" + as_text(separator=";"),
        "# 3 16\n" + as_text(separator=" ") + "# end\n",
        f"Title\n{HEADER}\n{as_text()}",
        as_text(np.arange(16)[None]) + as_text(),
        "," + as_text(np.arange(16)[None]) + prefixed(0, 1, 2),
        ROWS,
        FACES,
        FACES[..., None],
        np.asfortranarray(ROWS),
        ROWS.astype(">i4"),
        ROWS.astype(np.uint16),
        ROWS * np.uint16(257),
        (ROWS / 255).astype(np.float16),
    ],
    ids=lambda content: repr(content[:14]) if isinstance(content, str) else str(content.dtype),
)
def test_every_spelling_gives_the_same_pixels(write, content):
    dataset = find(write(content))
    assert np.array_equal(pixels_of(dataset), FACES)
    assert (labels_of(dataset), dataset.skipped) == ([None] * 3, [])


def test_titles_and_scaling_are_said_aloud(write):
    assert find(write("Faces\n" + as_text(ROWS / 255))).notes == [
        "Took line 1 of faces for a title or header: 'Faces'.",
        "The values of faces lie in 0–1, and were scaled to 0–255.",
    ]


def test_shapes(write):
    path = write(ROWS)
    assert np.array_equal(pixels_of(find(path, column_major=True)), FACES.transpose(0, 2, 1))
    assert np.array_equal(pixels_of(find(path, size=(8, 2))), ROWS.reshape(3, 2, 8))
    assert np.array_equal(pixels_of(find(path, size=(8, 2), column_major=True))[0, 0], ROWS[0, ::2])
    assert np.array_equal(pixels_of(find(path, size=(64, 64))), FACES)
    colour = FACES.reshape(2, 2, 4, 3)
    assert np.array_equal(pixels_of(find(write(colour)), "color"), colour)
    assert np.array_equal(pixels_of(find(write(colour.reshape(2, -1)), size=(4, 2)), "color"), colour)


@pytest.mark.parametrize(("name", "column"), [("Label", None), ("who", "who")])
def test_labels_in_a_column(write, name, column):
    dataset = find(write(f"{name},{HEADER}\n" + prefixed("007", "7", "NA")), label_column=column)
    assert labels_of(dataset) == ["007", "7", "NA"]
    assert np.array_equal(pixels_of(dataset), FACES)


@pytest.mark.parametrize("line", [1, 2, 3])
@pytest.mark.parametrize("cell", ["#DIV/0!", "NA", "", "nan", "inf", "300", "-4", "1e999"])
def test_a_bad_value_is_refused_by_line_and_never_taken_for_a_title(write, cell, line):
    lines = as_text().split()
    lines[line - 1] = cell + "," + lines[line - 1].partition(",")[2]
    with pytest.raises(DatasetError, match=f"line {line}: "):
        find(write("\n".join(lines)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_text()[:-9], "line 3 has 14 values and line 1 has 16"),
        ("1,2,3\n" + as_text(), "line 2 has 16 values and line 1 has 3"),
        ("#N/A," * 16 + "\n" + as_text(), "line 1: Pixel 1 is '#N/A'"),
        (as_text() + "#N/A," * 16, "line 4: Pixel 1 is '#N/A'"),
        (prefixed(1, 2, 3), "17 values.* --label-column"),
        (ROWS[:, :12], "12 values.* --size"),
        (ROWS[0], r"shape \(16,\)"),
        (ROWS[:0], r"shape \(0, 16\)"),
        (np.zeros((8, 8, 3)), r"shape \(8, 8, 3\)"),
        (np.array([[1] * 4, [np.nan] * 4]), "row 2: Some pixels are NaN"),
        (np.array([[1] * 4, [-1] * 4]), "row 2: The pixels run from -1"),
        (np.array([["a"] * 4]), "real numbers"),
        (np.array([[{}] * 4]), "Python objects, which are never loaded"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_message_names_the_cause(write, content, message):
    with pytest.raises(DatasetError, match=message):
        find(write(content))


def test_a_npy_cut_anywhere_is_refused(write):
    path = write(ROWS)
    data = path.read_bytes()
    for length in range(len(data)):
        path.write_bytes(data[:length])
        with pytest.raises(DatasetError):
            find(path)


def test_a_npy_larger_than_one_mapping(tmp_path):
    matrix = np.lib.format.open_memmap(tmp_path / "large.npy", "w+", np.uint8, (80, 1024, 1024))
    matrix[:, 0, 0] = range(80)
    matrix.flush()
    assert [item.open().pixels()[0, 0] for item in find(tmp_path / "large.npy").items] == list(range(80))


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        *(
            (separator.join(["007", "7", "NA"]), ["007", "7", "NA"])
            for separator in ("\n", "\r\n\r\n", *" \t,;")
        ),
        ('\ufeff"007" \n 7\nNA\n\n', ["007", "7", "NA"]),
        ("label\n007\n7\nNA\n", ["007", "7", "NA"]),
        ("Title\nid;Label\n1;007\n2;7\n3;NA\n", ["007", "7", "NA"]),
        ("# Exported today\n007\n7\nNA\n", ["007", "7", "NA"]),
        ("subject\n1\n1\n2\n", ["1", "1", "2"]),
        ("Title\n1\t1\t2\n", ["1", "1", "2"]),
        ("A B\nC D\nA B C\n", ["A B", "C D", "A B C"]),
        ("B, A\nD, C\nE\n", ["B, A", "D, C", "E"]),
        (np.array([1, 1, 20]), ["1", "1", "20"]),
        (np.array([[1.0], [1.5], [20.0]]), ["1", "1.5", "20"]),
        (np.array(["007", "7", "ë"]), ["007", "7", "ë"]),
        (np.array([b"a", b"b", b"c"]), ["a", "b", "c"]),
    ],
)
def test_label_files(write, content, labels):
    assert labels_of(find(write(ROWS), labels=write(content, "labels"))) == labels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "0 labels for 3 pictures"),
        ("a\n\nb\n", "2 labels for 3 pictures"),
        ("label\na\nb\n", "2 labels for 3 pictures"),
        ("a\nb\nc\nd\n", "4 labels for 3 pictures"),
        ("0,a\n1,b\n2,c\n", "several columns"),
        ("label\nB, A\nc\nd\n", "line 2: more cells"),
        (np.eye(3), "Give a list of labels"),
    ],
)
def test_labels_that_may_be_out_of_step_are_refused(write, content, message):
    with pytest.raises(DatasetError, match=message):
        find(write(ROWS), labels=write(content, "labels"))


def test_a_row_without_a_label_is_named_and_shifts_nothing(write):
    dataset = find(write(ROWS), labels=write("a,,c", "labels"))
    assert (labels_of(dataset), list(reasons_of(dataset))) == (["a", "c"], ["row 2"])
    assert np.array_equal(pixels_of(dataset), FACES[::2])


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.integers(0, 2**32),
    st.tuples(st.integers(1, 60), st.integers(2, 5), st.integers(2, 5)),
    st.sampled_from([";", "\t", " ", " ; ", "|"]),
    st.sampled_from([str, with_comma, "{:.3E}".format, "{:6.1f}".format]),
    st.sampled_from(["", "\ufeff", "Faces\n", "\n\n"]),
)
def test_any_matrix_comes_back(write, seed, shape, separator, spell, start):
    faces = np.random.default_rng(seed).integers(0, 256, shape)
    path = write(start + as_text(faces.reshape(len(faces), -1), separator, spell))
    assert np.array_equal(pixels_of(find(path, size=shape[:0:-1])), faces)


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.lists(st.sampled_from([*'12,;\t \n\n"#.a', "1,2,3,4", "5 6 7 8\n", "label", "a.png"]), max_size=14))
def test_any_text_gives_pictures_or_our_error(write, pieces):
    text = write("".join(pieces), "text")
    for path, labels in ((text, None), (write(ROWS), text)):
        try:
            assert find(path, labels=labels).items
        except DatasetError as error:
            assert path.name in str(error) or text.name in str(error)


@pytest.mark.data
def test_orl32(data_dir):
    train, test = (
        find(
            data_dir / f"orl32/faces_{part}.txt",
            labels=data_dir / f"orl32/faces_{part}_labels.txt",
            column_major=True,
        )
        for part in ("train", "test")
    )
    values = np.loadtxt(data_dir / "orl32/faces_test.txt")
    assert np.array_equal(pixels_of(test), values.reshape(120, 32, 32).transpose(0, 2, 1))
    assert labels_of(train) == [str(person) for person in range(1, 41) for _ in range(7)]
    assert labels_of(test) == [str(person) for person in range(1, 41) for _ in range(3)]
