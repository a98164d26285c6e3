"""A first model for a container, where nobody is at hand to run `train`."""

import os
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument

from eigenfaces.cli.options import DEFAULT_MODEL, Model
from eigenfaces.cli.output import own_command, reasons, say, warn
from eigenfaces.cli.train import train_aloud, train_on_sample
from eigenfaces.training.options import TrainingOptions


def bootstrap(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Your pictures. It may be empty or missing.")],
    model: Model = DEFAULT_MODEL,
) -> None:
    """Train a first model, unless there is one.

    It learns from FOLDER if that holds pictures, else from the bundled sample, and says which.
    """
    from eigenfaces.datasets.find import find_pictures
    from eigenfaces.model.manifest import MANIFEST
    from eigenfaces.model.storage import check_target

    if (model / MANIFEST).exists():
        say(
            f"Keeping the model in {model}. To replace it:",
            "  " + own_command("train", folder, "--out", model),
        )
        return
    check_target(model)
    if _holds_pictures(folder):
        say(f"Training on the pictures in {folder}.")
        trained = train_aloud(find_pictures(folder), model, TrainingOptions())
        say(*trained.faces.notes, *trained.model.notes)
    else:
        say(f"There are no pictures in {folder}.")
        train_on_sample(model)
    say(f"Saved the model in {model}.")


def _holds_pictures(folder: Path) -> bool:
    from eigenfaces.datasets.folders import list_pictures
    from eigenfaces.datasets.stores import Folder

    if not folder.exists():
        return False
    listed = list_pictures(Folder(folder), folder.name)
    if not listed.items:
        # Pictures behind a locked door are the user's all the same: the sample must not take their place.
        list(os.walk(folder, onerror=_raise))
        warn(*reasons("Skipped", listed.skipped))
    return bool(listed.items)


def _raise(error: OSError) -> NoReturn:
    raise error
