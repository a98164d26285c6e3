"""Part of section 8: the confusion matrix, and each misclassified face."""

from itertools import pairwise

import numpy as np

from eigenfaces.analysis.page.blocks import (
    Cell,
    Chart,
    Heatmap,
    Sheet,
    Strip,
    Table,
    Tile,
)
from eigenfaces.analysis.page.style import shortened, thumbnail
from eigenfaces.analysis.recognition import (
    confusion,
    labelled_split,
)
from eigenfaces.analysis.sections.parts import Blocks, setting
from eigenfaces.analysis.study import Study
from eigenfaces.core.text import plural
from eigenfaces.training.evaluate import Result
from eigenfaces.training.faces import Faces

_MOST_LABELS = 70
_SHEETS = (0, 30, 180, 330, 480, 630)  # where each sheet of mistakes starts; only the first is open


def mistakes(study: Study, result: Result) -> Blocks:
    train, test = labelled_split(study)
    labels = test.labels or []
    wrong = [index for index, label in enumerate(labels) if result.predicted[index] != label]
    names, counts = confusion(labels, result.predicted, _MOST_LABELS)
    missed = result.total - len(test)
    yield (
        "A row is a true label and a column an answer, so right answers lie on the diagonal, in blue. With "
        f"{setting(result)} the nearest neighbour makes "
        f"{plural(len(wrong), 'mistake')} in {plural(len(test), 'picture')}."
        + (f" No face was found in {missed:,} more, which count as wrong in the rates." if missed else "")
        + (" Look at what each pair below has in common: often it is pose or light." if wrong else "")
    )
    title = "Confusion matrix"
    if len(names) < len({*labels, *result.predicted}):
        title += f": the {len(names)} labels in the most mistakes"
    yield Chart("confusion", [Heatmap(title, "answer", "true label", names, names, counts, "confusion")])
    rows: list[list[Cell]] = [[name, *map(int, row)] for name, row in zip(names, counts, strict=True)]
    yield Table("confusion", f"{title}, as a table", ["true label", *names], rows, folded=len(names) > 6)
    if wrong:
        yield from _pairs(train, test, result, wrong)


def _pairs(train: Faces, test: Faces, result: Result, wrong: list[int]) -> Blocks:
    labels = test.labels or []

    def pair(index: int) -> Tile:
        probe, neighbour = (
            thumbnail(test.pixels[index], 200),
            thumbnail(train.pixels[result.nearest[index]], 200),
        )
        gap = np.full_like(probe[:, : 1 + probe.shape[1] // 40], 255)
        caption = f"{shortened(labels[index], 26)}\ntaken for {shortened(result.predicted[index], 26)}"
        return Tile(np.hstack([probe, gap, neighbour]), caption)

    for number, (start, stop) in enumerate(pairwise(_SHEETS), 1):
        if tiles := [pair(index) for index in wrong[start:stop]]:
            which = (
                f"Mistakes {start + 1} to {start + len(tiles)} of {len(wrong):,}"
                if len(tiles) < len(wrong)
                else "Each mistake"
            )
            title = f"{which}: the test picture (left), beside its nearest neighbour (right)"
            yield Sheet(f"mistakes-{number}", title, [Strip("", tiles)], across=6, gap=22, folded=number > 1)
    files = [
        (test.names[index], labels[index], result.predicted[index], train.names[result.nearest[index]])
        for index in wrong
    ]
    yield Table(
        "mistakes",
        "Every mistake",
        ["picture", "true label", "answer", "nearest neighbour"],
        files,
        folded=True,
    )
