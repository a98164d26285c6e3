"""How often the nearest faces have the right label. The measuring itself is `training.evaluate`'s."""

import time
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from sklearn.svm import SVC

from eigenfaces.analysis.study import Study, has_repeats, labels_of, subsample
from eigenfaces.core.arrays import Matrix
from eigenfaces.errors import DatasetError
from eigenfaces.training.evaluate import Result, evaluate
from eigenfaces.training.faces import Faces

FOLDS = 5
_NEIGHBOURS = (1, 3, 5, 7, 9, 11, 15, 21)
_SVM_FACES = 1000
_SVM_WORK = 5e9  # faces² × values: about what the kernel costs
_SVM_VALUES = 2**26  # faces × values: libsvm keeps them all, as doubles


def labelled_split(study: Study, fewest_labels: int = 2) -> tuple[Faces, Faces]:
    """The study's split, less the test faces whose label no training face has."""
    learnt = set(labels_of(study.sample, fewest_labels))
    if study.test is None and not has_repeats(study.sample):
        raise DatasetError("Each label has one picture, so none can be held out. Give --test DATASET.")
    if study.test is not None and study.test.labels is None:
        raise DatasetError("The --test pictures have no labels. For a matrix, give --test-labels.")
    train, test = study.split
    if learnt.isdisjoint(test.labels or ()):
        raise DatasetError("No label of --test is among the training labels. For strangers, use --strangers.")
    return train, having(test, learnt)


def having(faces: Faces, labels: set[str]) -> Faces:
    """The faces with these labels, and the pictures of theirs in which no face was found."""
    found = faces.take(np.flatnonzero([label in labels for label in faces.labels or ()]))
    return replace(found, missed=[item for item in faces.missed if item.label in labels])


def held_out(study: Study, ks: list[int], rule: Literal["vote", "class-mean"] = "vote") -> list[Result]:
    """The test faces against the training faces, at each number of components."""
    train, test = labelled_split(study)
    return evaluate(train, study.plain, test, components=ks, rule=rule).results


def by_neighbours(study: Study) -> list[Result]:
    """Stratified cross-validation on the training faces alone, so that the test faces pick no setting."""
    train, _ = labelled_split(study)
    counts = [count for count in _NEIGHBOURS if count == 1 or count <= len(train) // 2]
    return _cross_validate(study, train, counts)


def cross_validated(study: Study) -> Result:
    """The nearest neighbour's answer for every face of the sample, each from a fit that left it out."""
    return _cross_validate(study, study.sample, [1])[0]


def _cross_validate(study: Study, faces: Faces, neighbours: list[int]) -> list[Result]:
    if not has_repeats(faces):
        raise DatasetError("Cross-validation needs labels with two training pictures or more.")
    return evaluate(
        faces, study.plain, components=[study.k], neighbors=neighbours, rule="vote", folds=FOLDS
    ).results


def confusion(labels: list[str], predicted: list[str], most: int) -> tuple[list[str], Matrix]:
    """Counts, true label by answer. Past `most` labels, only those in the most mistakes are kept."""
    pairs = Counter(zip(labels, predicted, strict=True))
    names = list(dict.fromkeys([*labels, *predicted]))
    mistakes = Counter(name for pair in pairs.elements() if pair[0] != pair[1] for name in pair)
    kept = set(sorted(names, key=lambda name: -mistakes[name])[:most])
    names = [name for name in names if name in kept]
    return names, np.array([[pairs[true, answer] for answer in names] for true in names], dtype=float)


def compare_matchers(study: Study) -> list[Result]:
    """Each matcher as `train` would fit it. The textbook one keeps the study's number of components."""
    train, test = labelled_split(study)
    options = replace(study.training, components=None, variance=None)
    return [
        *evaluate(train, replace(options, matcher="eigen"), test, components=[study.k]).results,
        *evaluate(train, replace(options, matcher="fisher"), test).results,
        *evaluate(train, replace(options, matcher="texture"), test).results,
    ]


@dataclass(frozen=True)
class SvmTrial:
    values: int  # that describe a face
    trained_on: int
    correct: int
    total: int
    fit_seconds: float  # the PCA included
    predict_seconds: float  # the projection included


def compare_svms(study: Study) -> tuple[SvmTrial, SvmTrial]:
    """One linear support vector machine on raw pixels, and one on projections."""
    train, test = labelled_split(study)
    values = train.matrix().shape[1]
    most = min(_SVM_FACES, int((_SVM_WORK / values) ** 0.5), _SVM_VALUES // values)
    if most < min(len(train), 20):
        raise DatasetError(f"Pictures of {values:,} values are too large for an SVM. Give a smaller --size.")
    train = train.take(subsample(train, most))
    test = having(test, set(labels_of(train)))
    test = test if len(test) <= most else test.take(subsample(test, most))
    return _try_svm(study, train, test, project=False), _try_svm(study, train, test, project=True)


def _try_svm(study: Study, train: Faces, test: Faces, project: bool) -> SvmTrial:
    started = time.perf_counter()
    space = study.fit(train, study.k) if project else None

    def describe(faces: Faces) -> Matrix:
        rows = faces.matrix()[:]
        return (rows if space is None else space.project(rows)).astype(np.float64)

    known = describe(train)
    # In units of the faces' own spread, one value of C suits both descriptions.
    centre, spread = known.mean(axis=0), np.sqrt(known.var(axis=0).sum())
    machine = SVC(kernel="linear", C=10).fit((known - centre) / spread, labels_of(train))
    fitted = time.perf_counter()
    answers = machine.predict((describe(test) - centre) / spread)
    correct = int(np.sum(answers == np.array(test.labels)))
    return SvmTrial(
        known.shape[1],
        len(train),
        correct,
        len(test) + len(test.missed),
        fitted - started,
        time.perf_counter() - fitted,
    )
