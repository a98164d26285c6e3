"""What a user does in the playground, and what they see."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect


def encoded(picture, format="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, format, **options)
    return buffer.getvalue()


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def choose(page, data, name="picture"):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": data})


def settle(page):
    """Waits until every panel has its answer."""
    expect(page.locator(".busy")).to_have_count(0)


def nearest(page):
    """The first candidate's label. Unlike the verdict, it does not depend on the threshold."""
    return page.locator(".candidate .label").first


def drawn(canvas):
    """The RGB pixels of a canvas."""
    return pixels_of(base64.b64decode(canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2]))


def enrol(page, label):
    expect(page.get_by_role("button", name="Enrol")).to_be_enabled()
    page.get_by_placeholder("Name", exact=True).fill(label)
    page.keyboard.press("Enter")


def group_photo(*faces):
    """The given pictures side by side on a plain wall, at twice their size."""
    photo = Image.new("L", (80 + 264 * len(faces), 400), 60)
    for index, file in enumerate(faces):
        with Image.open(file) as face:
            photo.paste(face.resize((184, 224)), (80 + 264 * index, 90))
    return photo
