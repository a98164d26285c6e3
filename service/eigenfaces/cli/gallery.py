"""The commands that fill and keep the gallery."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from eigenfaces.cli.options import DEFAULT_MODEL, DatasetArgument, Detect, Gallery, Json, Model, Reading
from eigenfaces.cli.output import print_json, reasons, say, warn
from eigenfaces.cli.progress import show_progress
from eigenfaces.core.text import plural, printable
from eigenfaces.errors import DatasetError, GalleryError
from eigenfaces.gallery.location import default_gallery, is_url, redacted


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
            f"Enrolled {plural(done.added, 'new face')}; {done.known:,} known already; "
            f"{len(done.skipped):,} skipped.",
            f"The gallery holds {plural(faces, 'face')} of {plural(people, 'person', 'people')}.",
        )


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The copy to make. It must not exist yet.")],
    model: Model = DEFAULT_MODEL,
    gallery: Gallery = None,
) -> None:
    """Copy the gallery to a file, also while it is served."""
    from eigenfaces.gallery.backup import back_up

    location = gallery or default_gallery(model)
    # A model that nobody was enrolled in has no gallery file yet. A mistyped path must not pass for that.
    if not (is_url(location) or Path(location).expanduser().exists() or (not gallery and model.is_dir())):
        raise GalleryError(f"There is no gallery at {location}. Check --model and --gallery.")
    back_up(location, file)
    say(f"Copied {redacted(location)} to {file}.")


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="A copy made by backup.")],
    model: Model = DEFAULT_MODEL,
    gallery: Gallery = None,
) -> None:
    """Replace the gallery with a backup, also while it is served.

    Enrolments, renames and deletions since the backup are undone.
    """
    from eigenfaces.gallery import backup

    location = gallery or default_gallery(model)
    backup.restore(file, location)
    say(f"Restored {redacted(location)} from {file}.")
