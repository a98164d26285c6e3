"""How well a model of these faces recognises others: on a test set, or by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eigenfaces.core.arrays import Indices, Vector
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.thresholds import search_geometry
from eigenfaces.datasets.dataset import Progress
from eigenfaces.errors import DatasetError, InvalidInputError
from eigenfaces.model.model import Model
from eigenfaces.training.faces import Faces
from eigenfaces.training.fit import Recogniser, fit_recogniser
from eigenfaces.training.folds import stratified_folds
from eigenfaces.training.learners import fit_space
from eigenfaces.training.lineup import Lineup, Rule, embed_all
from eigenfaces.training.options import TrainingOptions
from eigenfaces.training.overlap import fair_options

_Setting = tuple[str, int, int, Rule]  # matcher, components, neighbours, rule


@dataclass
class Result:
    """One setting. `correct` counts right nearest answers, whatever the thresholds."""

    matcher: str
    components: int
    neighbors: int
    rule: Rule
    correct: int = 0
    total: int = 0  # a picture in which no face was found counts, as a miss
    accuracy: float = 0.0
    named: float | None = None  # the share that get their own name, and not "unknown"
    false_accept_rate: float | None = None
    strangers: int = 0
    predicted: list[str] = field(default_factory=list)  # for each tested face; "" if it never was
    nearest: list[int] = field(default_factory=list)  # its nearest training face; -1 if it never was


@dataclass
class Evaluation:
    results: list[Result]
    notes: list[str]


@dataclass
class TradeOff:
    false_accept_rates: Vector
    named: Vector
    operating_point: tuple[float, float]


def evaluate(
    faces: Faces,
    options: TrainingOptions,
    test: Faces | None = None,
    strangers: Faces | None = None,
    components: Sequence[int] = (),
    neighbors: Sequence[int] = (1,),
    rule: Rule | None = None,
    folds: int = 5,
    progress: Progress | None = None,
) -> Evaluation:
    """A result for each pair of `components` and `neighbors`. With no `rule`, it decides like /identify."""
    if faces.labels is None or (test is not None and test.labels is None):
        raise DatasetError(
            f"Evaluating needs labels, and the {'' if faces.labels is None else 'test '}pictures have none. "
            "Give each person a folder, or use --label-regex, --label-column, --labels or --test-labels."
        )
    if min([*components, *neighbors]) < 1:
        raise InvalidInputError("--components and --neighbors must be at least 1.")
    probes = test or faces
    options, notes = fair_options(options, faces, test, strangers)
    splits = _splits(faces, test, folds, notes)
    counts: list[int | None] = [*dict.fromkeys(components)] or [None]
    voters = [1] if rule == "class-mean" else [*dict.fromkeys(neighbors)]
    tallies = {(count, votes): _Tally(probes) for count in counts for votes in voters}
    widest = replace(options, components=max(components), variance=None) if components else options

    for done, (fitted, tested) in enumerate(splits):
        if progress:
            progress("Evaluating", done, len(splits))
        training, asked = faces.take(fitted), probes.take(tested)
        whole_space, sitting = fit_space(training.matrix(), widest), None
        for count in counts:
            space = _leading(whole_space, count)
            # All is fitted anew for each split. Only texture does not depend on the components.
            if sitting is None or options.matcher != "texture":
                chosen = replace(options, components=count, variance=None) if count else options
                sitting = _Sitting(fit_recogniser(training, chosen, space), training, asked, strangers)
            for votes in voters:
                decided = rule or sitting.lineup.usual_rule(votes)
                setting = sitting.matcher, space.components, votes, decided
                tallies[count, votes].add(sitting, setting, fitted, tested, options.false_accept_rate)
    if progress:
        progress("Evaluating", len(splits), len(splits))

    known = set(faces.labels)
    missed = sum(item.label in known for item in probes.missed)
    results = [tally.result(missed, options.classify) for tally in tallies.values()]
    if len(counts) > 1 and any(result.matcher == "texture" for result in results):
        notes.append(
            "The texture matcher does not use the eigenfaces. Add --matcher eigen to see their effect."
        )
    return Evaluation(results, notes)


def trade_off(model: Model, known: Faces, strangers: Faces) -> TradeOff:
    """The shares of known faces named rightly, and of strangers named at all, as the asked rate varies."""
    lineup = Lineup(
        search_geometry(model.calibration), model.known.labels, np.asarray(model.known.vectors[:], np.float32)
    )
    friends, outsiders = (
        lineup.answers(embed_all(model.matcher, faces.pixels)) for faces in (known, strangers)
    )
    right = np.array([answer.label for answer in friends]) == np.array(known.labels)

    def point(rate: float) -> tuple[float, float]:
        named = np.sum(right & lineup.accepts(friends, model.calibration, rate))
        fooled = np.mean(lineup.accepts(outsiders, model.calibration, rate))
        return float(fooled), float(named / (len(known) + len(known.missed)))

    rates = np.union1d(np.geomspace(1e-6, 1 - 1e-9, 40), [0.85, 0.95, 0.99, 0.9999, model.false_accept_rate])
    fooled, named = np.transpose([point(rate) for rate in rates])
    return TradeOff(fooled, named, point(model.false_accept_rate))


def _splits(faces: Faces, test: Faces | None, folds: int, notes: list[str]) -> list[tuple[Indices, Indices]]:
    if test is not None:
        if copies := len(set(faces.ids) & set(test.ids)):
            notes.append(f"{copies} test pictures are training pictures too, which flatters the figures.")
        known = set(faces.labels or ())
        if unknown := sum(label not in known for label in test.labels or ()):
            notes.append(f"{unknown} test pictures have a label that training lacks, and count as strangers.")
        if unknown == len(test):
            raise DatasetError(
                "No label of the test set is in the training set. For strangers, use --strangers."
            )
        return [(np.arange(len(faces)), np.arange(len(test)))]
    splits = stratified_folds(faces.labels or (), folds)
    if not splits:
        raise DatasetError(
            "Cross-validation needs two pictures of at least one label. Add some, or use --test."
        )
    if alone := len(faces) - sum(len(tested) for _, tested in splits):
        notes.append(f"Pictures not tested, each being the only one of its label: {alone}.")
    return splits


def _leading(space: FaceSpace, count: int | None) -> FaceSpace:
    return replace(space, basis=space.basis[:count], eigenvalues=space.eigenvalues[:count])


class _Sitting:
    """One fit, and the faces put to it as vectors."""

    def __init__(
        self, recogniser: Recogniser, training: Faces, asked: Faces, strangers: Faces | None
    ) -> None:
        matcher = recogniser.matcher
        self.matcher, self.calibration = matcher.name, recogniser.calibration
        self.lineup = Lineup(
            search_geometry(self.calibration), training.labels or [], embed_all(matcher, training.pixels)
        )
        self.asked = embed_all(matcher, asked.pixels)
        self.strangers = self.asked[:0] if strangers is None else embed_all(matcher, strangers.pixels)


class _Tally:
    """One setting's answers, over all splits."""

    def __init__(self, probes: Faces) -> None:
        self.truth = probes.labels or []
        self.settings: list[_Setting] = []
        self.predicted, self.nearest = [""] * len(probes), [-1] * len(probes)
        self.right: list[bool] = []
        self.named = 0
        self.strangers_named: list[bool] = []

    def add(
        self, sitting: _Sitting, setting: _Setting, fitted: Indices, tested: Indices, rate: float
    ) -> None:
        self.settings.append(setting)
        lineup, calibration = sitting.lineup, sitting.calibration
        answers, outsiders = (
            lineup.answers(faces, *setting[2:]) for faces in (sitting.asked, sitting.strangers)
        )
        self.strangers_named += lineup.accepts(outsiders, calibration, rate).tolist()
        accepted = lineup.accepts(answers, calibration, rate).tolist()
        for row, answer, given in zip(tested, answers, accepted, strict=True):
            self.predicted[row], self.nearest[row] = answer.label, int(fitted[answer.nearest])
            if self.truth[row] in lineup.people:
                self.right.append(answer.label == self.truth[row])
                self.named += given and self.right[-1]
            else:
                self.strangers_named.append(given)

    def result(self, missed: int, classify: bool) -> Result:
        correct, total = sum(self.right), len(self.right) + missed
        strangers = len(self.strangers_named) // len(self.settings)
        return Result(
            *max(self.settings, key=self.settings.count),
            correct,
            total,
            correct / total,
            None if classify else self.named / total,
            float(np.mean(self.strangers_named)) if strangers else None,
            strangers,
            self.predicted,
            self.nearest,
        )
