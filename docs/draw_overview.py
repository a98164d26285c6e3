"""Draws overview.png from a model of the bundled sample. Run: python docs/draw_overview.py"""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from eigenfaces import Engine
from eigenfaces.datasets.sample import sample_dataset, sample_picture
from eigenfaces.training.fit import train
from eigenfaces.training.options import TrainingOptions

ACROSS, DOWN, GAP = 100, 140, 8

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch, "model")
    train(sample_dataset(range(1, 9)), folder, TrainingOptions(components=300, matcher="eigen", prior=False))
    with Engine.load(folder, Path(scratch, "gallery.db")) as engine:
        unseen = sample_picture(7, 9)
        rebuilt = [(f"k = {k}", engine.reconstruct(unseen, k).image) for k in (1, 5, 10, 25, 50, 150, 300)]
        eigenfaces = [(f"eigenface {n}", engine.eigenface_picture(n)) for n in range(1, 8)]
        rows = [[("mean face", engine.mean_picture()), *eigenfaces], [("unseen picture", unseen), *rebuilt]]

sheet = Image.new("L", (8 * ACROSS + GAP, 2 * DOWN + GAP), "white")
draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
for row, tiles in enumerate(rows):
    for column, (caption, png) in enumerate(tiles):
        left, top = GAP + column * ACROSS, GAP + row * DOWN
        sheet.paste(Image.open(io.BytesIO(png)), (left, top))
        draw.text((left + 46, top + 115), caption, "black", font, anchor="ma")
sheet.save(Path(__file__).with_name("overview.png"), optimize=True)
