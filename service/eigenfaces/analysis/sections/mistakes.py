"""Part of section 8: the confusion matrix, and each misclassified face."""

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
from eigenfaces.analysis.sections.parts import Blocks, plural, setting
from eigenfaces.analysis.study import Study
from eigenfaces.training.evaluate import Result
from eigenfaces.training.faces import Faces

_MOST_LABELS = 70
_MOST_MISTAKES = 60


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
    pairs = []
    for index in wrong[:_MOST_MISTAKES]:
        probe, neighbour = thumbnail(test.pixels[index]), thumbnail(train.pixels[result.nearest[index]])
        gap = np.full_like(probe[:, : 1 + probe.shape[1] // 40], 255)
        caption = f"{shortened(labels[index], 26)}\ntaken for {shortened(result.predicted[index], 20)}"
        pairs.append(Tile(np.hstack([probe, gap, neighbour]), caption))
    which = (
        "Each misclassified picture"
        if len(pairs) == len(wrong)
        else f"The first {len(pairs)} misclassified pictures"
    )
    yield Sheet(
        "mistakes",
        f"{which} (left), beside the nearest neighbour (right)",
        [Strip("", pairs)],
        across=6,
        gap=22,
    )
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
