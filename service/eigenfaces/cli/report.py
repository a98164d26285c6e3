"""Shows the work: one page of figures about a data set."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from eigenfaces.cli.files import check_writable, write_file
from eigenfaces.cli.options import DatasetArgument, Json, Reading, Test, TestLabels, Training
from eigenfaces.cli.output import print_json, say, warn
from eigenfaces.cli.parsing import parse_components
from eigenfaces.cli.progress import show_progress
from eigenfaces.cli.sets import find_others, find_test, warn_of_skipped
from eigenfaces.core.text import plural, printable
from eigenfaces.errors import InvalidInputError, MissingExtraError

if TYPE_CHECKING:
    from eigenfaces.analysis.page.assets import Asset
    from eigenfaces.analysis.page.blocks import Report


def report(
    dataset: DatasetArgument,
    training: Training,
    reading: Reading,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("report.html"),
    test: Test = None,
    test_labels: TestLabels = None,
    components: Annotated[
        str | None,
        Option(
            metavar="LIST", help="Numbers of components to compare: 1,5,50. The largest is used elsewhere."
        ),
    ] = None,
    clusters: Annotated[
        int | None, Option(min=2, help="Clusters of faces. Default: the number with the best silhouette.")
    ] = None,
    zones: Annotated[int, Option(min=2, help="Clusters of pixels.")] = 5,
    mask: Annotated[
        bool, Option("--mask", help="Repeat the analysis on the middle of each picture, and on the rest.")
    ] = False,
    non_faces: Annotated[
        Path | None, Option(metavar="DATASET", help="Pictures with no face. Default: drawn patterns.")
    ] = None,
    strangers: Annotated[
        Path | None,
        Option(
            metavar="DATASET", help="Pictures of other people. Default: a quarter of the people, left out."
        ),
    ] = None,
    assets: Annotated[
        Path | None, Option(metavar="DIR", help="Also save every figure as PNG and every table as CSV.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a page that shows the work on a data set."""
    if not all(map(find_spec, ("jinja2", "matplotlib", "sklearn"))):
        raise MissingExtraError.of("The report", "report")
    sizes = tuple(parse_components(components, training))
    _check_destinations(out, assets)

    from eigenfaces.datasets.find import find_pictures

    # Every set is found before any is read, so that a slip in a path costs no time.
    known, tested = find_pictures(dataset, reading), find_test(test, test_labels, reading)
    things, unknown = find_others(non_faces, reading), find_others(strangers, reading)

    from eigenfaces.analysis.page.assets import to_assets
    from eigenfaces.analysis.page.html import to_html
    from eigenfaces.analysis.report import build_report
    from eigenfaces.analysis.study import Study
    from eigenfaces.training.faces import read_faces, read_probes

    with show_progress() as progress:
        faces = read_faces(known, training, progress)
        study = Study(
            faces,
            training,
            test=None if tested is None else read_probes(tested, faces, progress),
            non_faces=None if things is None else read_probes(things, faces, progress, faces_only=False),
            strangers=None if unknown is None else read_probes(unknown, faces, progress),
            components=sizes,
            clusters=clusters,
            zones=zones,
            mask=mask,
            label_name=reading.label_column or "label",
        )
        built = build_report(study, _title(dataset), progress)
        progress("Drawing", 0, 1)
        write_file(out, to_html(built).encode())
        files = {} if assets is None else {assets / asset.name: asset for asset in to_assets(built)}
        for path, asset in files.items():
            write_file(path, asset.content)

    warn_of_skipped(
        (dataset, faces), (test, study.test), (non_faces, study.non_faces), (strangers, study.strangers)
    )
    _summarise(built, out, files, as_json)


def _check_destinations(out: Path, assets: Path | None) -> None:
    check_writable(out)
    if out.suffix.lower() not in (".html", ".htm"):  # nor can a slip then replace a table or a picture
        raise InvalidInputError(f"--out names a web page, so it must end in .html, got {out}.")
    if assets is not None:
        if assets.resolve() == out.resolve():
            raise InvalidInputError(f"--out and --assets are both {out}. Give --assets a folder of its own.")
        check_writable(assets / "01-samples.png")


def _title(dataset: Path) -> str:
    """The data set's name, after its folder's where it is one that many data sets have."""
    path = dataset.resolve()
    common = path.stem.lower() in ("train", "training", "index", "data", "images")
    return f"{path.parent.name}/{path.name}" if common else path.name


def _summarise(built: "Report", out: Path, files: "dict[Path, Asset]", as_json: bool) -> None:
    if missing := sorted({char for asset in files.values() for char in asset.missing_characters}):
        warn(
            f"No installed font has {' '.join(missing[:12])}, so the PNG files show boxes there. Install "
            "one, such as Noto, and delete Matplotlib's font cache. The page and CSV files are unaffected."
        )
    left_out = built.omissions()
    if as_json:
        print_json(
            {
                "report": printable(str(out)),
                "assets": [printable(str(path)) for path in files],
                "left_out": [{"part": part, "reason": printable(reason)} for part, reason in left_out],
            }
        )
        return
    say(*(f"Left out “{part}”: {reason}" for part, reason in left_out), f"Wrote {out}. Open it in a browser.")
    if files:
        say(f"Saved {plural(len(files), 'file')} in {next(iter(files)).parent}.")
