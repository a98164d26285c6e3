"""One face, one answer, whatever the file."""

import io
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from support.picture_files import (
    as_stored,
    card,
    exif_of,
    largest_difference,
    png_chunk,
    png_of,
    saved,
)

from eigenfaces.datasets.sample import sample_picture
from eigenfaces.imaging.decode import open_picture
from eigenfaces.imaging.encode import encode_png

HEIC = Path(__file__).with_name("heic")
FACE = np.asarray(Image.open(io.BytesIO(sample_picture(1, 1))))
LOSSLESS = [
    ("PNG", {}),
    ("BMP", {}),
    ("PPM", {}),
    ("TIFF", {}),
    ("TIFF", {"compression": "tiff_lzw"}),
    ("TIFF", {"big_tiff": True}),
    ("WEBP", {"lossless": True}),
]


@pytest.mark.parametrize(("kind", "options"), [*LOSSLESS, ("GIF", {})])
@pytest.mark.parametrize("tone", ["luma", "mean"])
def test_a_grey_face_is_the_same_in_every_lossless_format(kind, options, tone):
    picture = open_picture(saved(FACE, kind, **options))
    assert (picture.width, picture.height) == (92, 112)
    assert np.array_equal(picture.pixels(tone), FACE)
    assert np.array_equal(picture.pixels("color"), np.dstack([FACE] * 3))


@pytest.mark.parametrize(("kind", "options"), LOSSLESS)
def test_colour_gives_rgb_luma_and_the_channel_mean(kind, options):
    picture = open_picture(saved(card(), kind, **options))
    assert np.array_equal(picture.pixels("color"), card())
    assert np.array_equal(picture.pixels("mean"), np.rint(card().mean(axis=2)))
    assert largest_difference(picture.pixels("luma"), card() @ [0.299, 0.587, 0.114]) < 0.51


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"subsampling": 0}, {"restart_marker_rows": 1}]
)
@pytest.mark.parametrize("tone", ["luma", "mean", "color"])
def test_a_jpeg_agrees_with_the_same_picture_as_png(mode, options, tone):
    jpeg = saved(Image.fromarray(card()).convert(mode), "JPEG", quality=95, **options)
    png = saved(Image.open(io.BytesIO(jpeg)).convert("RGB"))
    assert largest_difference(open_picture(jpeg).pixels(tone), open_picture(png).pixels(tone)) <= 1


def test_cmyk_with_black_ink_keeps_its_colours():
    inks = Image.new("CMYK", (16, 16), (0, 128, 255, 64))
    for kind in ("JPEG", "TIFF"):
        pixel = open_picture(saved(inks, kind)).pixels("color")[0, 0]
        assert largest_difference(pixel, np.array([191, 95, 0])) <= 2


def test_a_jpeg_stored_as_rgb_has_the_same_luma():
    jpeg = saved(card(), "JPEG", keep_rgb=True, quality=100)
    assert largest_difference(open_picture(jpeg).pixels(), open_picture(card()).pixels()) <= 2


@pytest.mark.parametrize("kind", ["WEBP", "AVIF"])
def test_lossy_formats_come_close(kind):
    assert largest_difference(open_picture(saved(card(), kind, quality=95)).pixels("color"), card()) <= 6


@pytest.mark.parametrize("kind", ["MPO", "GIF", "TIFF", "PNG", "WEBP", "AVIF"])
def test_the_first_of_several_pictures_is_taken(kind):
    first, second = Image.new("RGB", (32, 32), "white"), Image.new("RGB", (32, 32), "black")
    assert open_picture(saved(first, kind, save_all=True, append_images=[second])).pixels().min() >= 254


def test_harmless_quirks_of_cameras_change_nothing():
    jpeg = saved(card(), "JPEG")
    preview = b"Exif\0\0" + saved(FACE[:8, :8], "JPEG")
    tables = jpeg.index(b"\xff\xdb")
    for quirky in (
        jpeg + b"\0\0\0\x18ftypmp42 and the rest of a video",
        jpeg[:tables] + b"\0\0\0" + jpeg[tables:],
        jpeg[:tables] + b"\xff\xff" + jpeg[tables:],
        jpeg[:-2] + bytes(40) + jpeg[-2:],
        jpeg[:2] + b"\xff\xe1" + (len(preview) + 2).to_bytes(2) + preview + jpeg[2:],
    ):
        assert np.array_equal(open_picture(quirky).pixels("color"), open_picture(jpeg).pixels("color"))


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_scaled_not_clipped(kind):
    assert np.array_equal(open_picture(saved(FACE.astype(np.uint16) * 257, kind)).pixels(), FACE)


@pytest.mark.parametrize("suffix", [".png", ".tiff", ".ppm"])
def test_sixteen_bit_colour(suffix):
    data = cv2.imencode(suffix, card()[:, :, ::-1].astype(np.uint16) * 257)[1].tobytes()
    assert np.array_equal(open_picture(data).pixels("color"), card())


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"P2\n# by hand\n3 1\n15\n0 5 15\n", [0, 85, 255]),
        (b"P5 3 1 1023\n\x00\x00\x01\x55\x03\xff", [0, 85, 255]),
        (b"P5 3 1 65535\n\x00\x00\x00\x01\x00\xff", [0, 0, 1]),
        (b"P2 3 1 1023\n0 341 1023", [0, 85, 255]),
        (b"P5\n# 9 9\n3 1\n255\n\n #", [10, 32, 35]),
        (b"P1 3 1\n1 0 1", [0, 255, 0]),
        (png_of((3, 1), 1, 0, [b"\xa0"]), [255, 0, 255]),
        (png_of((3, 1), 2, 0, [b"\x1c"]), [0, 85, 255]),
        (png_of((2, 1), 16, 0, [b"\x00\x01\x00\xff"]), [0, 1]),
        (saved(np.array([[0, 1 / 3, 1]], np.float32), "TIFF"), [0, 85, 255]),
        (saved(np.array([[0, 21845, 65535]], ">u2"), "TIFF"), [0, 85, 255]),
    ],
)
def test_other_depths(data, expected):
    assert open_picture(data).pixels().tolist() == [expected]


@pytest.mark.parametrize(("kind", "options"), [("PNG", {}), ("TIFF", {}), ("WEBP", {"lossless": True})])
@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_transparency_lies_on_white_whatever_it_hides(kind, options, mode):
    image = Image.fromarray(np.array([[[9, 9, 9, 0], [0, 0, 0, 102], [50, 50, 50, 255]]], np.uint8))
    assert open_picture(saved(image.convert(mode), kind, **options)).pixels().tolist() == [[255, 153, 50]]


@pytest.mark.parametrize(
    "data",
    [
        png_of((2, 1), 8, 3, [b"\0\1"], png_chunk(b"PLTE", b"\0\0\0UUU") + png_chunk(b"tRNS", b"\0")),
        png_of((2, 1), 2, 0, [b"\x90"], png_chunk(b"tRNS", b"\0\2")),
        png_of((2, 1), 8, 0, [b"\x07U"], png_chunk(b"tRNS", b"\0\7")),
        png_of((2, 1), 16, 0, [b"\x07\x08UU"], png_chunk(b"tRNS", b"\7\x08")),
        png_of((2, 1), 8, 2, [b"\1\2\3UUU"], png_chunk(b"tRNS", b"\0\1\0\2\0\3")),
        png_of((2, 1), 16, 2, [b"\1\1\2\2\3\3UUUUUU"], png_chunk(b"tRNS", b"\1\1\2\2\3\3")),
        png_of((2, 1), 16, 4, [b"\1\1\0\0UU\xff\xff"]),
        saved(np.array([[7, 85]], np.uint8), "GIF", transparency=7),
    ],
    ids=["palette", "grey2", "grey8", "grey16", "rgb8", "rgb16", "alpha16", "gif"],
)
def test_a_transparent_colour_lies_on_white(data):
    assert open_picture(data).pixels().tolist() == [[255, 85]]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "LZW", "AVIF", "HEIC"])
def test_every_orientation_in_every_container(kind, orientation):
    if kind == "HEIC":
        data = (HEIC / f"orientation-{orientation}.heic").read_bytes()
    elif kind in ("TIFF", "LZW"):
        compression = "tiff_lzw" if kind == "LZW" else None
        data = saved(as_stored(orientation), "TIFF", tiffinfo={0x0112: orientation}, compression=compression)
    else:
        data = saved(as_stored(orientation), kind, exif=exif_of(orientation), quality=95)
    sources = [data] if kind == "HEIC" else [data, Image.open(io.BytesIO(data))]
    for picture in map(open_picture, sources):
        assert (picture.width, picture.height) == (64, 96)
        assert largest_difference(picture.pixels("color"), card()) <= 8
        assert picture.pixels().shape == (96, 64)


def test_exif_in_either_byte_order_and_after_a_pngs_pixels():
    png = saved(as_stored(6))
    late = png[:-12] + png_chunk(b"eXIf", exif_of(6, ">").removeprefix(b"Exif\0\0")) + png[-12:]
    assert np.array_equal(open_picture(late).pixels("color"), card())


@pytest.mark.parametrize("exif", [exif_of(0), exif_of(9), exif_of(6)[:20], b"Exif\0\0II*\0\xff\xff\xff\xff"])
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_damaged_exif_leaves_the_picture_as_stored(kind, exif):
    assert open_picture(saved(card(), kind, exif=exif)).pixels().shape == (96, 64)


def test_heic_as_phones_write_it():
    assert largest_difference(open_picture(HEIC / "ten-bit.heic").pixels("color"), card()) <= 8
    assert largest_difference(open_picture(HEIC / "tiled.heic").pixels("color")[::2, ::2], card()) <= 10
    assert open_picture(HEIC / "transparent.heic").pixels().min() == 255


@pytest.mark.parametrize(
    ("at_least", "shape"),
    [
        ((1, 1), (101, 76)),
        ((76, 100), (201, 151)),
        ((300, 10), (401, 301)),
        ((302, 1), (801, 601)),
        ((9999, 9999), (801, 601)),
    ],
)
def test_a_jpeg_is_reduced_but_not_below_the_upright_size_asked_for(at_least, shape):
    picture = open_picture(saved(as_stored(6).resize((801, 601)), "JPEG", exif=exif_of(6)))
    assert picture.pixels(at_least=at_least).shape == shape
    assert picture.pixels().shape == (801, 601)


def test_every_kind_of_source(tmp_path):
    path = tmp_path / "wrong extension.jpg"
    path.write_bytes(saved(FACE))
    arrays = [FACE, FACE[:, :, None], FACE / 255, FACE.astype(float), FACE.astype(int), FACE * np.uint16(257)]
    files = [path, str(path), bytearray(path.read_bytes()), open_picture(path)]
    for source in [*files, *arrays, np.asfortranarray(FACE), Image.fromarray(FACE)]:
        pixels = open_picture(source).pixels()
        assert pixels.dtype == np.uint8 and pixels.flags.c_contiguous
        assert np.array_equal(pixels, FACE)


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_a_picture_from_a_pipe():
    code = (
        "from eigenfaces.imaging.decode import open_picture; print(open_picture('/dev/stdin').pixels().shape)"
    )
    data = saved(np.zeros((600, 500), np.uint8), "PPM")
    assert (
        subprocess.run([sys.executable, "-c", code], input=data, capture_output=True).stdout
        == b"(600, 500)\n"
    )


def test_the_digest_follows_the_content(tmp_path):
    (tmp_path / "face").write_bytes(saved(FACE))
    assert open_picture(tmp_path / "face").digest == open_picture(saved(FACE)).digest
    assert open_picture(FACE).digest == open_picture(FACE / 255).digest
    assert len({open_picture(each).digest for each in (FACE, FACE[::-1], FACE.reshape(92, 112))}) == 3


@pytest.mark.parametrize("shape", [(1, 1), (1, 50_000), (50_000, 1), (1, 3), (4, 1)])
@pytest.mark.parametrize(("kind", "channels"), [("JPEG", 3), ("PNG", 3), ("PNG", 4)])
def test_odd_shapes(shape, kind, channels):
    picture = open_picture(saved(np.full((*shape, channels), 255, np.uint8), kind, exif=exif_of(6)))
    assert picture.pixels(at_least=(64, 64)).shape == picture.pixels("mean").shape == shape[::-1]
    assert picture.pixels("color").min() == 255


@pytest.mark.parametrize("pixels", [FACE, card(), card()[::2, ::-1]])
@pytest.mark.parametrize("compress", [True, False])
def test_png_encoding_loses_nothing(pixels, compress):
    assert np.array_equal(Image.open(io.BytesIO(encode_png(pixels, compress))), pixels)


def test_a_jpeg_loads_no_other_decoder():
    code = (
        "import sys; from eigenfaces.imaging.decode import open_picture;"
        "open_picture(sys.stdin.buffer.read()).pixels(); print({'PIL', 'pi_heif'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], input=saved(FACE, "JPEG"), capture_output=True)
    assert done.stdout.strip() == b"set()"


@pytest.mark.data
def test_the_public_exif_set(data_dir):
    upright, *others = (open_picture(data_dir / f"exif/Portrait_{n}.jpg").pixels() for n in range(1, 9))
    assert upright.shape == (1800, 1200)
    for pixels in others:
        assert np.abs(pixels.astype(int) - upright).mean() < 3  # each has its own digit printed on it


@pytest.mark.data
def test_pngsuite_against_libpng(data_dir):
    paths = sorted((data_dir / "pngsuite").glob("*.png"))
    assert len(paths) == 161
    for path in paths:
        values = np.atleast_3d(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        values = values / np.iinfo(values.dtype).max
        alpha = values[:, :, 3:] if values.shape[2] == 4 else 1
        expected = 255 * (values[:, :, :3][:, :, ::-1] * alpha + 1 - alpha) * np.ones(3)
        assert largest_difference(open_picture(path).pixels("color"), expected) < 1.6, path.name
