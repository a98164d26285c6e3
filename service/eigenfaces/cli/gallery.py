"""The commands that fill and keep the gallery."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from eigenfaces.cli.files import check_writable
from eigenfaces.cli.options import DEFAULT_MODEL, DatasetArgument, Detect, Gallery, Json, Model, Reading
from eigenfaces.cli.output import count, print_json, printable, reasons, say, warn
from eigenfaces.cli.progress import show_progress
from eigenfaces.errors import DatasetError


def enroll(
    dataset: DatasetArgument,
    reading: Reading,
    model: Model = DEFAULT_MODEL,
    gallery: Gallery = None,
    detect: Detect = True,
    as_json: Json = False,
) -> None:
    """Add many faces to the gallery, without retraining.

    A running service knows them at once. A bad file is named and skipped; a second run adds nothing twice.
    """
    from eigenfaces.datasets.find import find_pictures
    from eigenfaces.engine import Engine

    with Engine.load(model, gallery, reading.limits) as engine:
        pictures = find_pictures(dataset, reading)
        warn(*pictures.notes)
        with show_progress() as progress:
            done = engine.enroll_dataset(pictures, detect=detect, progress=progress)
        people, faces = engine.gallery.counts()

    warn(*reasons("Skipped", done.skipped))
    if not done.added and not done.known:
        raise DatasetError(f"No face of {dataset} could be enrolled.")
    if as_json:
        skipped = [{"name": printable(each.name), "reason": printable(each.reason)} for each in done.skipped]
        print_json(
            {"added": done.added, "known": done.known, "skipped": skipped, "people": people, "faces": faces}
        )
    else:
        say(
            f"Enrolled {count(done.added, 'new face')}; {done.known:,} known already; "
            f"{len(done.skipped):,} skipped.",
            f"The gallery holds {count(faces, 'face')} of {count(people, 'person', 'people')}.",
        )


def backup(
    out: Annotated[Path, Argument(metavar="FILE", help="The copy to make.")],
    model: Model = DEFAULT_MODEL,
    gallery: Gallery = None,
) -> None:
    """Copy the gallery to a file, also while it is served."""
    from eigenfaces.engine import Engine

    check_writable(out)
    with Engine.load(model, gallery) as engine:
        engine.gallery.backup(out)
    say(f"Saved the gallery as {out}.")
