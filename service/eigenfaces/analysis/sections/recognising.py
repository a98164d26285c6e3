"""Section 8: recognition."""

from dataclasses import replace

import numpy as np

from eigenfaces.analysis.page.blocks import (
    Bars,
    Chart,
    Plot,
    Series,
    Share,
    Sheet,
    Strip,
    Table,
)
from eigenfaces.analysis.page.style import shortened
from eigenfaces.analysis.recognition import (
    FOLDS,
    by_neighbours,
    compare_matchers,
    compare_svms,
    held_out,
    labelled_split,
)
from eigenfaces.analysis.sections.mistakes import mistakes
from eigenfaces.analysis.sections.parts import Blocks, attempt, listed, sampled, setting, tile
from eigenfaces.analysis.study import Study, labels_of, mean_face
from eigenfaces.core.text import plural
from eigenfaces.training.evaluate import Result

_MOST_LABELS = 70


def recognition(study: Study) -> Blocks:
    train, test = labelled_split(study)
    ks, unknown = study.ks(study.train_space), len(study.split[1]) - len(test)
    nearest, means = held_out(study, ks), held_out(study, ks, "class-mean")
    at = ks.index(min(study.k, ks[-1]))
    yield (
        f"Each of {plural(len(test), 'test picture')} takes the label of the nearest of {len(train):,} "
        f"training pictures, by the {nearest[0].matcher} matcher. No test picture had a part in fitting it. "
        "These rates count right answers, with no threshold and no “unknown”."
        + (
            f" Not counted: {plural(unknown, 'test picture')} with a label that training lacks."
            if unknown
            else ""
        )
        + sampled(len(study.sample), len(study.faces))
    )
    yield from attempt(_components(study, nearest, means), "Against the number of components")
    yield from attempt(_neighbours(study), "Against the number of neighbours")
    yield from attempt(_class_means(study, nearest[at], means[at]), "Nearest class mean")
    yield from attempt(mistakes(study, nearest[at]), "The mistakes")
    yield from attempt(_matchers(study), "The matchers compared")
    yield from attempt(_svms(study), "A support vector machine, on pixels and on projections")


def _score(result: Result) -> str:
    return f"{result.correct:,} of {result.total:,} ({result.accuracy:.1%})"


def _components(study: Study, nearest: list[Result], means: list[Result]) -> Blocks:
    if nearest[0].matcher == "texture":
        yield "The texture matcher does not use the eigenfaces, so this curve is the eigen matcher's."
        textbook, ks = (
            replace(study, options=replace(study.options, matcher="eigen")),
            study.ks(study.train_space),
        )
        nearest, means = held_out(textbook, ks), held_out(textbook, ks, "class-mean")
    best = max(nearest, key=lambda result: result.correct)
    yield (
        "The rate usually climbs fast and then levels off, once further components add more noise than "
        f"likeness. Here the nearest neighbour peaks at {_score(best)} with "
        f"{plural(best.components, 'component')}. That peak was picked with the test pictures in view, so it "
        "flatters a little."
    )
    series = [
        Series(name, [each.components for each in results], [each.accuracy for each in results])
        for name, results in (("nearest neighbour", nearest), ("nearest class mean", means))
    ]
    plot = Plot(
        "Recognition against components",
        "components (log scale)",
        "test pictures right",
        series,
        x_scale="log",
        y_scale="share",
    )
    yield Chart("by-components", [plot])
    rows = [
        (one.components, one.correct, mean.correct, one.total)
        for one, mean in zip(nearest, means, strict=True)
    ]
    yield Table(
        "by-components",
        "Right answers",
        ["components", "nearest neighbour", "nearest class mean", "of"],
        rows,
    )


def _neighbours(study: Study) -> Blocks:
    results = by_neighbours(study)
    best = max(results, key=lambda result: result.correct)
    yield (
        "Several neighbours can vote. That smooths over odd pictures where a label has many, and hurts once "
        f"the voters outnumber a label's own. In stratified {FOLDS}-fold cross-validation on the training "
        f"pictures, with {setting(best)}, the best is "
        f"{plural(best.neighbors, 'neighbour')}: {_score(best)}."
    )
    series = [
        Series("", [each.neighbors for each in results], [each.accuracy for each in results]),
        Series("best", [best.neighbors], [best.accuracy], "ring"),
    ]
    plot = Plot(
        "Recognition against neighbours",
        "neighbours that vote",
        "right in cross-validation",
        series,
        x_scale="count",
        y_scale="share",
    )
    yield Chart("by-neighbours", [plot])
    rows = [(each.neighbors, each.correct, each.total, Share(each.accuracy)) for each in results]
    yield Table("by-neighbours", "Cross-validation", ["neighbours", "right", "of", "rate"], rows)


def _class_means(study: Study, nearest: Result, mean: Result) -> Blocks:
    train, _ = study.split
    labels = np.array(labels_of(train), dtype=object)
    names = list(dict.fromkeys(labels))
    yield (
        "Keep only the mean of each label's training pictures, and answer with the nearest mean. A blurred "
        f"mean is a label whose pictures differ a lot. With {setting(mean)} this gets "
        f"{_score(mean)}, against {_score(nearest)} for the nearest neighbour."
    )
    tiles = [
        tile(study.picture(mean_face(train.take(np.flatnonzero(labels == name)))), shortened(name, 40))
        for name in names[:_MOST_LABELS]
    ]
    which = "each label" if len(tiles) == len(names) else f"the first {len(tiles)} of {len(names):,} labels"
    yield Sheet(
        "class-means", f"The mean face of {which}", [Strip("", tiles)], across=10 if len(names) > 7 else 7
    )


def _matchers(study: Study) -> Blocks:
    results = compare_matchers(study)
    yield (
        "A matcher is the space in which neighbours are sought. eigen is PCA of raw pixels; fisher turns "
        "that space to pull the labels apart; texture compares local patterns and edges, which light changes "
        "less. On the same test pictures, "
        f"{listed([f'{each.matcher} gets {each.accuracy:.1%}' for each in results])}."
    )
    bars = Bars(
        "Recognition by matcher",
        "test pictures right",
        [each.matcher for each in results],
        [each.accuracy for each in results],
        shares=True,
    )
    yield Chart("matchers", [bars])
    rows = [(each.matcher, each.correct, each.total, Share(each.accuracy)) for each in results]
    yield Table("matchers", "The matchers", ["matcher", "right", "of", "rate"], rows)


def _svms(study: Study) -> Blocks:
    raw, projected = compare_svms(study)
    yield (
        f"The same linear classifier gets {raw.correct:,} of {raw.total:,} right from {raw.values:,} pixel "
        f"values, and {projected.correct:,} from {plural(projected.values, 'score')}. Where the two are "
        "close, PCA kept what matters. The times include the PCA, and are from one run on the machine that "
        "made this page." + sampled(raw.trained_on, len(study.split[0]), "training pictures")
    )
    rows = [
        (
            name,
            each.values,
            each.correct,
            each.total,
            Share(each.correct / each.total),
            each.fit_seconds,
            each.predict_seconds,
        )
        for name, each in (("raw pixels", raw), ("projections", projected))
    ]
    columns = ["input", "values", "right", "of", "rate", "seconds to fit", "seconds to answer"]
    yield Table("svm", "Accuracy and time", columns, rows)
