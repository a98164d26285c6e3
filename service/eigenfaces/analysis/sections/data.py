"""Section 1: what was read."""

from collections import Counter

from eigenfaces.analysis.page.blocks import Bars, Chart, Sheet, Strip, Table
from eigenfaces.analysis.sections.parts import Blocks, caption_of, listed, tile
from eigenfaces.analysis.study import Study
from eigenfaces.core.rows import evenly_spaced
from eigenfaces.core.text import plural

_SAMPLES = 36
_MOST_BARS = 70


def data(study: Study) -> Blocks:
    faces = study.faces
    height, width = faces.pixels.shape[1:3]
    yield (
        f"{plural(len(faces), 'picture')} of {width}×{height} pixels, in "
        f"{'colour' if study.options.tone == 'color' else 'grey'}, so each is a list of "
        f"{faces.matrix().shape[1]:,} numbers. They are shown as the method sees them. It compares them "
        "pixel by pixel, so look at how well they line up, and at what else varies: light, pose, background."
    )
    yield from study.notes
    if study.sample is not faces:
        yield (
            f"The mean, the eigenfaces and their variances come from all {len(faces):,} pictures. "
            f"The other analyses use a fixed random sample of {len(study.sample):,}."
        )
    shown = evenly_spaced(len(faces), _SAMPLES)
    tiles = [tile(faces.pixels[index], caption_of(faces, index)) for index in shown]
    title = f"{len(shown)} of the {len(faces):,} pictures" if len(shown) < len(faces) else "The pictures"
    yield Sheet("samples", title, [Strip("", tiles)], across=9)
    if faces.attributes:
        yield f"The table gives each picture these attributes: {listed(list(faces.attributes))}."
    yield from _counts(faces.labels)
    yield from _skipped(study)


def _counts(labels: list[str] | None) -> Blocks:
    if labels is None:
        yield "The pictures have no labels."
        return
    counts = Counter(labels).most_common()
    most, fewest = counts[0][1], counts[-1][1]
    yield (
        f"{plural(len(counts), 'label')}, with {plural(most, 'picture')} each."
        if most == fewest
        else f"{len(counts):,} labels, with {fewest:,} to {most:,} pictures each. Always answering "
        f"“{counts[0][0]}” would be right for {most / len(labels):.1%} of them: the rate to beat."
    )
    title = "Pictures by label" + (f": the {_MOST_BARS} largest" if len(counts) > _MOST_BARS else "")
    names, sizes = zip(*counts[:_MOST_BARS], strict=True)
    yield Chart("labels", [Bars(title, "pictures", names, sizes)])
    yield Table("labels", "Pictures by label", ["label", "pictures"], counts)


def _skipped(study: Study) -> Blocks:
    sets = {
        "data set": study.faces,
        "test": study.test,
        "non-faces": study.non_faces,
        "strangers": study.strangers,
    }
    rows = [
        (each.name, name, each.reason)
        for name, faces in sets.items()
        if faces is not None
        for each in faces.skipped
    ]
    if study.test is not None:
        rows += [
            (study.test.names[index], "test", "It is a training picture too.") for index in study.repeats
        ]
    if rows:
        yield Table("skipped", "Skipped files", ["file", "set", "why"], rows)
    else:
        yield "Nothing was skipped."
    if study.faces.doubtful:
        doubts = [(each.name, each.reason) for each in study.faces.doubtful]
        yield Table("doubtful", "Kept, but worth a look", ["file", "why"], doubts)
