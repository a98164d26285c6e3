"""Labels and a table's other columns, as groups of faces; and how the components go with them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.analysis.study import Study
from eigenfaces.core.arrays import Indices, Matrix, Vector
from eigenfaces.training.faces import Faces

_BLANK = "(blank)"
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14})?(\.\d+)?(?<=\d)")  # 007 is a code, not a number
_FEW_VALUES = 8  # a column with no more distinct numbers than this is taken for groups
_RANGES = 5


@dataclass(frozen=True)
class Attribute:
    name: str
    groups: list[str]  # the largest first; for a column of numbers, its ranges in order
    members: Indices  # each face's place in `groups`
    numbers: Vector | None = None  # NaN where blank
    is_label: bool = False

    @property
    def is_identifier(self) -> bool:
        """Most values are some one picture's own, as with surnames, so they form no groups to compare."""
        return len(self.groups) > max(2, len(self.members) / (2 if self.is_label else 3))


def attributes_of(faces: Faces, label_name: str = "label") -> list[Attribute]:
    """The label and every column that varies, those that form groups first."""
    found = [] if faces.labels is None else [_grouped(label_name, faces.labels, is_label=True)]
    others = [_ranged(name, values) or _grouped(name, values) for name, values in faces.attributes.items()]
    found += sorted(others, key=lambda other: (other.is_identifier, other.numbers is not None))
    return [attribute for attribute in found if len(attribute.groups) > 1]


def _grouped(name: str, values: Sequence[str], is_label: bool = False) -> Attribute:
    places = {value: place for place, (value, _) in enumerate(Counter(values).most_common())}
    members = np.array([places[value] for value in values])
    return Attribute(name, [value or _BLANK for value in places], members, is_label=is_label)


def _ranged(name: str, values: Sequence[str]) -> Attribute | None:
    filled = set(values) - {""}
    if len(filled) <= _FEW_VALUES or not all(map(_NUMBER.fullmatch, filled)):
        return None
    numbers = np.array([float(value or "nan") for value in values])
    edges = np.nanquantile(numbers, np.arange(1, _RANGES) / _RANGES)
    ranges = np.where(np.isnan(numbers), _RANGES, np.searchsorted(edges, numbers))
    used, members = np.unique(ranges, return_inverse=True)
    groups = [
        _BLANK
        if each == _RANGES
        else f"{numbers[ranges == each].min():.10g} to {numbers[ranges == each].max():.10g}"
        for each in used
    ]
    return Attribute(name, groups, members, numbers)


@dataclass(frozen=True)
class Correlation:
    attribute: Attribute
    measure: str
    values: Vector  # one a component
    chance: float  # about what unrelated scores would give


def correlate(scores: Matrix, attribute: Attribute) -> Correlation:
    """Pearson's r with a number or with two groups; with more groups, the correlation ratio η."""
    scores, groups = scores.astype(np.float64), attribute.groups
    if attribute.numbers is None and len(groups) > 2:
        centred = scores - scores.mean(axis=0)
        sums = np.zeros((len(groups), scores.shape[1]))
        np.add.at(sums, attribute.members, centred)
        between = (sums**2 / np.bincount(attribute.members)[:, None]).sum(axis=0)
        ratio = np.sqrt(_divided(between, (centred**2).sum(axis=0)))
        return Correlation(attribute, "η", ratio, ((len(groups) - 1) / (len(scores) - 1)) ** 0.5)
    numbers = attribute.members.astype(float) if attribute.numbers is None else attribute.numbers
    known = ~np.isnan(numbers)
    x, y = scores[known] - scores[known].mean(axis=0), numbers[known] - numbers[known].mean()
    r = _divided(y @ x, np.linalg.norm(x, axis=0) * np.linalg.norm(y))
    measure = f"r, positive towards {groups[1]}" if attribute.numbers is None else "r"
    return Correlation(attribute, measure, r, (len(y) - 1) ** -0.5)


def correlations(study: Study, components: int = 10) -> list[Correlation]:
    """Of the leading components with every attribute that is a number or forms groups."""
    attributes = attributes_of(study.sample, study.label_name)
    return [correlate(study.scores[:, :components], each) for each in attributes if not each.is_identifier]


def _divided(above: Vector, below: Vector) -> Vector:
    """A component that does not vary goes with nothing."""
    quotient: Vector = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return quotient


@dataclass(frozen=True)
class GroupErrors:
    group: str
    wrong: int
    total: int

    @property
    def rate(self) -> float:
        return self.wrong / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest for small groups and for rates near zero."""
        z2, n = 1.96**2, self.total
        middle = (self.wrong + z2 / 2) / (n + z2)
        half = (z2 * (self.wrong * (n - self.wrong) / n + z2 / 4)) ** 0.5 / (n + z2)
        return max(0.0, middle - half), min(1.0, middle + half)


def errors_by_group(
    attribute: Attribute, labels: Sequence[str], predicted: Sequence[str]
) -> list[GroupErrors]:
    """A face that was never tested has the prediction "", and counts in no group."""
    outcomes = [
        (int(group), guess != label)
        for group, label, guess in zip(attribute.members, labels, predicted, strict=True)
        if guess
    ]
    totals, wrongs = (
        Counter(group for group, _ in outcomes),
        Counter(group for group, wrong in outcomes if wrong),
    )
    return [GroupErrors(attribute.groups[group], wrongs[group], totals[group]) for group in sorted(totals)]
