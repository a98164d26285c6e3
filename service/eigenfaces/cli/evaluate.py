"""Measures recognition on pictures that the fit never saw."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from eigenfaces.cli.options import DatasetArgument, Json, Reading, Test, TestLabels, Training
from eigenfaces.cli.output import percent, print_json, say, table
from eigenfaces.cli.parsing import parse_components, parse_counts
from eigenfaces.cli.progress import show_progress
from eigenfaces.cli.sets import find_others, find_test, warn_of_skipped
from eigenfaces.core.text import printable

if TYPE_CHECKING:
    from eigenfaces.training.evaluate import Result

_PER_FACE = ("predicted", "nearest")


def evaluate(
    dataset: DatasetArgument,
    training: Training,
    reading: Reading,
    test: Test = None,
    test_labels: TestLabels = None,
    strangers: Annotated[
        Path | None, Option(metavar="DATASET", help="Pictures of other people, who should get no name.")
    ] = None,
    components: Annotated[str | None, Option(metavar="LIST", help="Numbers of components: 1,5,50.")] = None,
    neighbors: Annotated[str, Option(metavar="LIST", help="Numbers of nearest faces that vote: 1,3.")] = "1",
    rule: Annotated[
        Literal["vote", "class-mean"] | None,
        Option(help="The nearest faces vote, or the nearest person's mean wins. Default: as /identify."),
    ] = None,
    folds: Annotated[int, Option(min=2, help="Folds of the cross-validation, without --test.")] = 5,
    as_json: Json = False,
) -> None:
    """Measure recognition, on a test set or by cross-validation."""
    from eigenfaces.datasets.find import find_pictures
    from eigenfaces.training import evaluate as measuring
    from eigenfaces.training.faces import read_faces, read_probes

    sizes, votes = parse_components(components, training), parse_counts(neighbors, "--neighbors")

    # Every set is found before any is read, so that a slip in a path costs no time.
    known = find_pictures(dataset, reading)
    tested, unknown = find_test(test, test_labels, reading), find_others(strangers, reading)

    with show_progress() as progress:
        faces = read_faces(known, training, progress)
        probes = None if tested is None else read_probes(tested, faces, progress)
        others = None if unknown is None else read_probes(unknown, faces, progress)
        evaluation = measuring.evaluate(faces, training, probes, others, sizes, votes, rule, folds, progress)

    warn_of_skipped((dataset, faces), (test, probes), (strangers, others))
    notes = list(dict.fromkeys([*faces.notes, *evaluation.notes]))
    if as_json:
        results = [
            {name: value for name, value in asdict(result).items() if name not in _PER_FACE}
            for result in evaluation.results
        ]
        print_json({"results": results, "notes": [printable(note) for note in notes]})
    else:
        say(*_table(evaluation.results), *notes)


def _table(results: "list[Result]") -> list[str]:
    heads = ["matcher", "components", "neighbors", "rule", "correct", "rank-1", "named", "strangers named"]
    rows = [
        [
            result.matcher,
            result.components,
            result.neighbors,
            result.rule,
            f"{result.correct}/{result.total}",
            percent(result.accuracy),
            percent(result.named),
            percent(result.false_accept_rate) + (f" of {result.strangers:,}" if result.strangers else ""),
        ]
        for result in results
    ]
    return table(heads, rows)
