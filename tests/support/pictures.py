"""Pictures made for tests."""

import io

from PIL import Image


def encoded(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def decoded(data):
    return Image.open(io.BytesIO(data))


def photo_of(face, size):
    """A JPEG of `size` with the face in the middle, half as tall as the picture."""
    crop = decoded(face)
    crop = crop.resize((crop.width * size[1] // (2 * crop.height), size[1] // 2))
    photo = Image.new("RGB", size, "gray")
    photo.paste(crop, ((size[0] - crop.width) // 2, size[1] // 4))
    return encoded(photo, "JPEG", quality=95)


def variant_of(face, number):
    """The same face in a different file for each number below 65,536."""
    image = decoded(face).convert("L")
    image.putpixel((0, 0), number % 256)
    image.putpixel((1, 0), number // 256)
    return encoded(image)
