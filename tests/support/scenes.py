"""Photos made by pasting the sample's faces on a wall."""

import io

from PIL import Image

from eigenfaces.datasets.sample import sample_picture


def scene(*heads, size=(480, 360)):
    """Each head is (person, picture, centre x, centre y, zoom, degrees anticlockwise)."""
    wall = Image.linear_gradient("L").resize(size).point(lambda grey: 40 + grey // 8)
    for person, picture, x, y, zoom, degrees in heads:
        head = Image.open(io.BytesIO(sample_picture(person, picture))).convert("LA")
        head = head.resize((round(92 * zoom), round(112 * zoom)), Image.Resampling.BICUBIC)
        head = head.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        wall.paste(head.convert("L"), (x - head.width // 2, y - head.height // 2), head.getchannel("A"))
    return wall


def portrait(person, picture, degrees=0):
    return scene((person, picture, 220 + 5 * picture, 180, 1.3, degrees))


def write_albums(folder, people, pictures, make=portrait):
    for person in people:
        (folder / f"s{person}").mkdir(parents=True)
        for picture in pictures:
            make(person, picture).save(folder / f"s{person}" / f"{picture}.png")
    return folder


def crop(person, picture):
    return Image.open(io.BytesIO(sample_picture(person, picture)))


def holds(box, x, y):
    return box.left <= x <= box.left + box.width and box.top <= y <= box.top + box.height
