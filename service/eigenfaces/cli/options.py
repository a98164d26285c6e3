"""The options that commands share, each declared once. `groups.py` says how a command takes them."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from eigenfaces.cli.groups import OptionGroup
from eigenfaces.cli.parsing import parse_labels, parse_size
from eigenfaces.core.limits import DEFAULT_LIMITS, Limits
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.errors import InvalidInputError
from eigenfaces.training.options import TrainingOptions

DEFAULT_MODEL = Path("models/default")

DatasetArgument = Annotated[
    Path,
    Argument(
        metavar="DATASET",
        help="A folder of folders (one a person), a flat folder, a zip of either, "
        "a CSV or TSV table of pictures, or a matrix of pixels (text or .npy).",
    ),
]
Json = Annotated[bool, Option("--json", help="Print only JSON on standard output.")]
Model = Annotated[Path, Option(envvar="EIGENFACES_MODEL", help="The model's folder.")]
Gallery = Annotated[
    str | None,
    Option(
        envvar="EIGENFACES_GALLERY",
        metavar="PATH_OR_URL",
        help="A SQLite file or a postgresql:// URL. Default: MODEL.gallery.db, beside the model.",
    ),
]
Detect = Annotated[
    bool, Option("--detect/--no-detect", help="--no-detect: each picture is a ready crop, to be used whole.")
]
Test = Annotated[Path | None, Option(metavar="DATASET", help="Other pictures of the same people.")]
TestLabels = Annotated[Path | None, Option(metavar="FILE", help="The labels of a --test matrix, one a line.")]


def _limits(
    max_bytes: Annotated[
        int, Option(min=1, envvar="EIGENFACES_MAX_BYTES", help="Bytes in one picture file or request.")
    ] = DEFAULT_LIMITS.max_bytes,
    max_pixels: Annotated[
        int, Option(min=1, envvar="EIGENFACES_MAX_PIXELS", help="Pixels in one picture.")
    ] = DEFAULT_LIMITS.max_pixels,
    max_faces: Annotated[
        int, Option(min=1, envvar="EIGENFACES_MAX_FACES", help="Faces in one photo.")
    ] = DEFAULT_LIMITS.max_faces,
    max_label_length: Annotated[
        int, Option(min=1, envvar="EIGENFACES_MAX_LABEL_LENGTH", help="Characters in a label.")
    ] = DEFAULT_LIMITS.max_label_length,
) -> Limits:
    return Limits(
        max_bytes=max_bytes, max_pixels=max_pixels, max_faces=max_faces, max_label_length=max_label_length
    )


PictureLimits = Annotated[Limits, OptionGroup(_limits)]


def _reading(
    limits: PictureLimits,
    only: Annotated[
        list[str] | None,
        Option(
            metavar="LABELS", help='Keep these labels only: s1,s2. Write "a, b" for a label with a comma.'
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="LABELS", help="Leave out these labels, or files such as '*Ambient*'."),
    ] = None,
    size: Annotated[
        str | None,
        Option(
            metavar="WxH",
            help="The size of a face in the model, and of a matrix's pictures. "
            "Default: the pictures' own size when they are whole and all alike.",
        ),
    ] = None,
    labels: Annotated[Path | None, Option(metavar="FILE", help="The labels of a matrix, one a line.")] = None,
    column_major: Annotated[
        bool, Option("--column-major", help="A matrix lists each picture's pixels column by column.")
    ] = False,
    image_pattern: Annotated[
        str | None,
        Option(metavar="PATTERN", help="A table's picture paths, made from its columns: 'db/{Num}c.jpg'."),
    ] = None,
    label_column: Annotated[str | None, Option(metavar="NAME", help="The table's column of labels.")] = None,
    label_regex: Annotated[
        str | None, Option(metavar="REGEX", help="Take the label from the file name: '^([^.]+)'.")
    ] = None,
    max_unpacked_bytes: Annotated[
        int, Option(min=1, envvar="EIGENFACES_MAX_UNPACKED_BYTES", help="Bytes in one zip, unpacked.")
    ] = DEFAULT_LIMITS.max_unpacked_bytes,
) -> DatasetOptions:
    return DatasetOptions(
        labels=labels,
        column_major=column_major,
        size=None if size is None else parse_size(size),
        image_pattern=image_pattern,
        label_column=label_column,
        label_regex=label_regex,
        only=parse_labels(only, "--only"),
        exclude=parse_labels(exclude, "--exclude"),
        limits=replace(limits, max_unpacked_bytes=max_unpacked_bytes),
    )


Reading = Annotated[DatasetOptions, OptionGroup(_reading)]


def _training(
    reading: Reading,
    variance: Annotated[
        float | None,
        Option(metavar="SHARE", help="Keep the components that hold this share of the variance: 0.85."),
    ] = None,
    matcher: Annotated[
        Literal["auto", "eigen", "fisher", "texture"],
        Option(help="The space in which neighbours are sought. eigen is the textbook method."),
    ] = TrainingOptions.matcher,
    detect: Annotated[
        bool | None,
        Option(
            "--detect/--no-detect",
            help="Find and crop the face, or take each picture whole. Default: decided from the pictures.",
        ),
    ] = None,
    false_accept_rate: Annotated[
        float, Option(metavar="SHARE", help="The share of strangers' faces that may get a name.")
    ] = TrainingOptions.false_accept_rate,
    no_prior: Annotated[bool, Option("--no-prior", help="Learn nothing from the bundled sample.")] = False,
    classify: Annotated[
        bool, Option("--classify", help='Labels are classes, not people: plain k-NN, never "unknown".')
    ] = False,
    color: Annotated[bool, Option("--color", help="Keep red, green and blue.")] = False,
    gray: Annotated[
        Literal["luma", "mean"] | None, Option(help="How colour becomes grey. Default: luma.")
    ] = None,
    standardize: Annotated[bool, Option("--standardize", help="Divide each pixel by its deviation.")] = False,
    no_center: Annotated[bool, Option("--no-center", help="PCA without subtracting the mean.")] = False,
) -> TrainingOptions:
    if color and gray:
        raise InvalidInputError("Give --color or --gray, not both.")
    return TrainingOptions(
        variance=variance,
        matcher=matcher,
        detect=detect,
        false_accept_rate=false_accept_rate,
        prior=not no_prior,
        classify=classify,
        size=reading.size,
        tone="color" if color else gray or "luma",
        standardize=standardize,
        center=not no_center,
    )


# Without --components, which is one number for `train` and a list for `evaluate` and `report`.
Training = Annotated[TrainingOptions, OptionGroup(_training)]
