"""Section 10: who bears the errors, and what the method is not fit for."""

from eigenfaces.analysis.attributes import attributes_of, errors_by_group
from eigenfaces.analysis.page.blocks import Bars, Cell, Chart, Heading, Share, Table
from eigenfaces.analysis.recognition import FOLDS, cross_validated
from eigenfaces.analysis.sections.parts import Blocks, attempt, sampled, setting
from eigenfaces.analysis.study import Study, labels_of
from eigenfaces.errors import DatasetError

_MOST_BARS = 14
_ENOUGH = 10  # pictures in a group, for its rate to be worth quoting


def limits(study: Study) -> Blocks:
    yield from attempt(_by_group(study), "Error rates by group")
    yield Heading("Limits and ethics")
    yield (
        "Every figure here describes these pictures, from these cameras, of these people. The method "
        "measures brightness, so it will use hair, background and light as readily as a face, and it tends "
        "to err most on whoever the data shows least. A rate for everyone can hide a much worse one for some."
    )
    yield (
        "A component that goes with an attribute shows how that group was photographed and groomed. It does "
        "not show that gender, origin, opinion or character can be read from a face, and a guess at them can "
        "wrong the person guessed at. Faces are personal data, and in many places the law restricts their "
        "use: have people's consent, and never let a match alone decide anything about someone."
    )


def _by_group(study: Study) -> Blocks:
    faces = study.sample
    attributes = [
        each
        for each in attributes_of(faces, study.label_name)
        if not each.is_identifier and (study.options.classify or not each.is_label)
    ]
    if not attributes:
        raise DatasetError(
            "No attribute sorts the pictures into groups. A table's other columns give attributes."
        )
    labels, result = labels_of(faces), cross_validated(study)
    found = [(each.name, errors_by_group(each, labels, result.predicted)) for each in attributes]
    groups = [(name, group) for name, errors in found for group in errors]
    name, worst = max(groups, key=lambda each: (each[1].total >= _ENOUGH, each[1].rate))
    yield (
        f"Each picture is labelled by its nearest neighbour with {setting(result)}, in {FOLDS}-fold "
        f"cross-validation, and {1 - result.accuracy:.1%} are wrong. The rate reaches {worst.rate:.1%} where "
        f"“{name}” is “{worst.group}” ({worst.wrong} of {worst.total}). The lines are 95% intervals: where "
        "they overlap "
        "widely, a difference may be chance." + sampled(len(faces), len(study.faces))
    )
    panels = []
    for name, errors in found:
        shown = errors[:_MOST_BARS]
        title = f"Errors by {name}" + (f": the {len(shown)} largest" if len(shown) < len(errors) else "")
        names = [f"{each.group} ({each.total:,})" for each in shown]
        rates, intervals = [each.rate for each in shown], [each.interval for each in shown]
        panels.append(
            Bars(title, "pictures labelled wrongly", names, rates, shares=True, intervals=intervals)
        )
    yield Chart("errors-by-group", panels)
    rows: list[list[Cell]] = [
        [name, each.group, each.wrong, each.total, *map(Share, (each.rate, *each.interval))]
        for name, each in groups
    ]
    columns = ["attribute", "group", "wrong", "of", "rate", "interval from", "interval to"]
    yield Table("errors-by-group", "Errors by group", columns, rows, folded=True)
