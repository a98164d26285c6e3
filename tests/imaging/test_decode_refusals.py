"""What is not a whole picture within the limits is refused, with our own errors."""

import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support.picture_files import card, exif_of, png_of, saved

from eigenfaces.core.limits import Limits
from eigenfaces.errors import PictureError, TooLargeError
from eigenfaces.imaging.decode import open_picture

FILES = {
    **{kind: saved(card(), kind) for kind in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")},
    "progressive": saved(card(), "JPEG", progressive=True, exif=exif_of(6)),
    "CMYK": saved(Image.fromarray(card()).convert("CMYK"), "JPEG"),
    "LZW": saved(card(), "TIFF", compression="tiff_lzw"),
    "HEIC": (Path(__file__).with_name("heic") / "orientation-6.heic").read_bytes(),
    "tiled": (Path(__file__).with_name("heic") / "tiled.heic").read_bytes(),
}
# Pillow warns of damaged TIFF tags and carries on. The tests must see what it does then, as users do.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")


def claiming(kind, width, height):
    """A small file whose header states this size."""
    data = bytearray(saved(card(), kind))
    if kind == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    elif kind == "WEBP":
        struct.pack_into("<HH", data, 26, width, height)
    elif kind == "GIF":
        struct.pack_into("<HH", data, 6, width, height)
    elif kind == "BMP":
        struct.pack_into("<ii", data, 18, width, height)
    elif kind == "TIFF":
        struct.pack_into("<I", data, 18, width)
        struct.pack_into("<I", data, 30, height)
    elif kind == "AVIF":
        struct.pack_into(">II", data, data.index(b"ispe") + 8, width, height)
    elif kind == "PNG":
        return png_of((width, height), 8, 0, [b""])
    else:
        return b"P5 %d %d 255\n" % (width, height)
    return bytes(data)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("tone", "at_least"), [("luma", (8, 8)), ("color", None)])
def test_a_file_cut_anywhere_is_refused_unless_every_pixel_is_there(name, tone, at_least):
    data = FILES[name]
    whole = open_picture(data).pixels(tone, at_least)
    for length in [*range(0, len(data), len(data) // 40), *range(len(data) - 20, len(data))]:
        with suppress(PictureError):
            assert np.array_equal(open_picture(data[:length]).pixels(tone, at_least), whole), length
    with pytest.raises(PictureError, match="damaged or cut short"):
        open_picture(data[: len(data) // 2]).pixels(tone, at_least)


def test_neither_an_end_marker_nor_a_quirk_hides_that_a_jpeg_was_cut():
    cut = FILES["JPEG"][:-200]
    for data in (cut + b"\xff\xd9", cut.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1)):
        with pytest.raises(PictureError, match="cut short"):
            open_picture(data).pixels()


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(
    st.sampled_from(sorted(FILES)), st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), max_size=4)
)
def test_altered_bytes_give_the_stated_size_or_our_error(name, changes):
    data = bytearray(FILES[name])
    for position, value in changes:
        data[position % len(data)] = value
    with suppress(PictureError, TooLargeError):
        picture = open_picture(data, Limits(max_pixels=1_000_000))
        assert picture.pixels().shape == (picture.height, picture.width)


@pytest.mark.parametrize("kind", ["EPS", "ICO", "PCX", "TGA", "JPEG2000", "PDF", "SGI", "DDS"])
def test_other_formats_are_never_tried(kind):
    with pytest.raises(PictureError, match="not a picture in a supported format"):
        open_picture(saved(card(), kind))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "is empty"),
        (b"BMW and other cars, a list", "not a picture"),
        (b"<svg/>", "not a picture"),
        ("no such file.png", "Cannot read 'no such file.png': No such file"),
        ("a\0b", "Cannot read"),
        (Path(), "Cannot read '.'"),
        (None, "Got NoneType for a picture"),
        (np.zeros(9), r"shape \(9,\) is not a picture"),
        (np.zeros((3, 8, 8)), "is not a picture"),
        (np.zeros((0, 8)), "has no pixels"),
        (np.full((2, 2), np.nan), "NaN"),
        (np.array([[-1.0, 1]]), "from -1 to 1"),
        (np.array([[0, 300]]), "from 0 to 300"),
        (np.array([["a"]]), "must be real numbers"),
        (b"P5 1 1 0\n\0", "header cannot be read"),
        (claiming("JPEG", 0, 8), "has no pixels"),
    ],
)
def test_the_message_names_the_cause(source, message):
    with pytest.raises(PictureError, match=message):
        open_picture(source)


@pytest.mark.parametrize("name", FILES)
def test_the_limits_are_exact_and_checked_on_opening(name, tmp_path):
    data, picture = FILES[name], open_picture(FILES[name])
    pixels = picture.width * picture.height
    (tmp_path / "file").write_bytes(data)
    for source in (data, tmp_path / "file"):
        assert open_picture(source, Limits(max_bytes=len(data), max_pixels=pixels)).width == picture.width
        with pytest.raises(TooLargeError, match="--max-pixels"):
            open_picture(source, Limits(max_pixels=pixels - 1))
        with pytest.raises(TooLargeError, match="--max-bytes"):
            open_picture(source, Limits(max_bytes=len(data) - 1))


def test_a_fifty_megapixel_photo_passes():
    photo = saved(Image.new("L", (8160, 6144), 90), "JPEG")
    assert open_picture(photo).pixels(at_least=(640, 480)).shape == (768, 1020)


def test_a_side_longer_than_any_photos_is_refused():
    with pytest.raises(TooLargeError, match="65,535 a side"):
        open_picture(claiming("PNG", 1, 100_000_000))


def test_a_jpeg_cannot_state_a_small_size_and_a_large_one():
    frame = FILES["JPEG"][FILES["JPEG"].index(b"\xff\xc0") :][:19]
    with pytest.raises(PictureError, match="size twice"):
        open_picture(claiming("JPEG", 60_000, 60_000).replace(b"\xff\xda", frame + b"\xff\xda"))


def test_a_jpeg_with_endless_scans_is_refused():
    data = FILES["progressive"]
    last_scan = data[data.rindex(b"\xff\xda") : -2]
    with pytest.raises(PictureError, match="more than 100 scans"):
        open_picture(data[:-2] + last_scan * 100 + data[-2:])
    assert open_picture(data + b"\xff\xda" * 200).pixels().shape == (64, 96)  # a video after the picture


REFUSE_UNDER_A_CAP = """
import resource, sys, psutil
from PIL import Image
from eigenfaces.errors import TooLargeError
from eigenfaces.imaging.decode import open_picture

Image.init()
cap = psutil.Process().memory_info().vms + 60 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        open_picture(path).pixels()
    except TooLargeError:
        print("refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced limit on address space")
def test_huge_pictures_are_refused_under_a_memory_cap(tmp_path):
    for kind in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM"):
        (tmp_path / kind).write_bytes(claiming(kind, 16_000, 16_000))
    with (tmp_path / "long").open("wb") as file:
        file.truncate(2**31)
    command = [sys.executable, "-c", REFUSE_UNDER_A_CAP, *tmp_path.iterdir()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("refused\n" * 9, "")


DECODE_UNDER_RISING_CAPS = """
import resource, sys, cv2, psutil
from eigenfaces.errors import TooLargeError
from eigenfaces.imaging.decode import open_picture

cv2.setNumThreads(0)
for megabytes in range(20, 400, 20):
    picture = open_picture(sys.argv[1])
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + megabytes * 2**20, -1))
    try:
        print(picture.pixels().shape)
        break
    except TooLargeError as error:
        print(error)
    resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced limit on address space")
def test_a_sound_picture_that_memory_cannot_hold_is_not_called_damaged(tmp_path):
    Image.new("RGBA", (4000, 3000)).save(tmp_path / "clear.png")
    command = [sys.executable, "-c", DECODE_UNDER_RISING_CAPS, tmp_path / "clear.png"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    assert set(done.stdout.splitlines()) == {
        "There is not enough memory to decode 4000×3000 pixels. Scale the picture down.",
        "(3000, 4000)",
    }
