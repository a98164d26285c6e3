"""The offline job, and what it says when it is done."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from eigenfaces.cli.files import check_writable, write_file
from eigenfaces.cli.info import describe_model
from eigenfaces.cli.options import DEFAULT_MODEL, DatasetArgument, Json, Reading, Training
from eigenfaces.cli.output import own_command, print_json, reasons, say, warn
from eigenfaces.cli.progress import show_progress
from eigenfaces.errors import GalleryError
from eigenfaces.training.options import TrainingOptions

if TYPE_CHECKING:
    from eigenfaces.datasets.dataset import Dataset
    from eigenfaces.training.fit import Trained

Out = Annotated[Path, Option(metavar="FOLDER", help="Where the model goes. Only a model is ever replaced.")]


def train(
    dataset: DatasetArgument,
    training: Training,
    reading: Reading,
    out: Out = DEFAULT_MODEL,
    components: Annotated[
        int | None, Option(help="How many eigenfaces to keep. Default: up to 150, as the data allows.")
    ] = None,
    contact_sheet: Annotated[
        Path | None, Option(metavar="FILE", help="Also save a PNG of the faces that training chose.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Fit on this Dask cluster. Needs the 'cluster' extra.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Learn a model from your pictures."""
    from eigenfaces.datasets.find import find_pictures
    from eigenfaces.engine import Engine
    from eigenfaces.model.storage import check_target
    from eigenfaces.training.cluster import on_cluster
    from eigenfaces.training.contact_sheet import contact_sheet as draw_contact_sheet

    options = replace(training, components=components)
    check_target(out)
    if contact_sheet is not None:
        check_writable(contact_sheet)
    with on_cluster(scheduler):
        trained = train_aloud(find_pictures(dataset, reading), out, options)
    if contact_sheet is not None:
        write_file(contact_sheet, draw_contact_sheet(trained.faces))
    try:
        with Engine.load(out) as engine:
            facts = engine.info()
    except GalleryError as error:
        raise GalleryError(
            f"The model is saved in {out}, but its gallery cannot be opened. {error}"
        ) from error

    tell = warn if as_json else say
    tell(f"Saved model {facts.id} in {out}", *describe_model(facts))
    tell(*dict.fromkeys([*trained.faces.notes, *trained.model.notes]))
    if contact_sheet is not None:
        tell(f"The faces that it chose are in {contact_sheet}.")
    elif trained.faces.doubtful:
        tell("Add --contact-sheet FILE to see the faces that it chose.")
    tell("To serve it:", "  " + own_command("serve", "--model", out))
    if as_json:
        print_json(facts)


def train_aloud(dataset: "Dataset", out: Path, options: TrainingOptions) -> "Trained":
    """Trains with a progress bar, and names the pictures that need a look."""
    from eigenfaces.training import fit

    with show_progress() as progress:
        trained = fit.train(dataset, out, options, progress)
    warn(*reasons("Skipped", trained.faces.skipped), *reasons("Doubtful faces", trained.faces.doubtful))
    return trained


def train_on_sample(out: Path) -> None:
    """Leaves out pictures 9 and 10 of everyone, to be tried as new, and the prior, which has seen them."""
    from eigenfaces.datasets.sample import CREDIT, sample_dataset

    say("Training on the bundled sample: pictures 1 to 8 of each of its 40 people.", *CREDIT.splitlines())
    train_aloud(sample_dataset(range(1, 9)), out, TrainingOptions(prior=False))
