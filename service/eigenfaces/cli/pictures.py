"""The commands that answer about pictures, as the routes of the same names do, without a server."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eigenfaces.cli.answering import as_batch, naming, print_answers
from eigenfaces.cli.files import check_writable, write_file
from eigenfaces.cli.options import Detect, Json
from eigenfaces.cli.output import percent
from eigenfaces.cli.source import EngineSource
from eigenfaces.core.answers import (
    FaceVerdict,
    Identification,
    IdentifiedFace,
    Projection,
    Reconstruction,
    Verification,
)
from eigenfaces.core.text import plural
from eigenfaces.errors import FAULTS_OF_A_PICTURE, EigenfacesError, InvalidInputError, NoFaceError

Images = Annotated[list[Path], Argument(metavar="IMAGE...", help="One picture or many.")]
Rate = Annotated[
    float | None,
    Option(metavar="SHARE", help="The share of strangers' faces that may get a name. Default: the model's."),
]


def identify(
    images: Images,
    source: EngineSource,
    top: Annotated[int, Option(min=1, help="How many of the nearest people to list.")] = 3,
    neighbors: Annotated[int, Option(min=1, help="How many of the nearest faces vote.")] = 1,
    false_accept_rate: Rate = None,
    detect: Detect = True,
    as_json: Json = False,
) -> None:
    """Name every face in each picture, or say "unknown"."""

    def describe(_: Path, answer: Identification) -> list[str]:
        return [_describe_face(face) for face in answer.faces] or ["no face"]

    with source.load() as engine:
        batch = partial(
            engine.identify_batch,
            top=top,
            neighbors=neighbors,
            detect=detect,
            false_accept_rate=false_accept_rate,
        )
        print_answers(images, batch, describe, as_json)


def _describe_face(face: IdentifiedFace) -> str:
    box = face.box
    # In quotes, since somebody may be called "unknown".
    name = "unknown" if face.label is None else f'"{face.label}"'
    parts = [f"{name} at {box.width}x{box.height}+{box.left}+{box.top}"]
    if face.candidates:
        parts.append(
            "nearest " + ", ".join(f'"{each.label}" {each.distance:.4g}' for each in face.candidates)
        )
    if face.threshold is not None:
        parts.append(f"threshold {face.threshold:.4g}")
    return "; ".join(parts)


def verify(
    images: Images,
    source: EngineSource,
    label: Annotated[str | None, Option(metavar="NAME", help="Compare with this known person.")] = None,
    other: Annotated[Path | None, Option(metavar="IMAGE", help="Compare with this picture's face.")] = None,
    false_accept_rate: Rate = None,
    detect: Detect = True,
    as_json: Json = False,
) -> None:
    """Say whether a picture shows a given person.

    Give --label, --other, or just two pictures to compare. The status is 0 for "no match" too.
    """
    if label is None and other is None and len(images) == 2:
        images, other = images[:1], images[1]
    if (label is None) == (other is None):
        raise InvalidInputError("Give one of --label NAME and --other IMAGE, or just two pictures.")

    def describe(_: Path, answer: Verification) -> list[str]:
        verdict = "match" if answer.match else "no match"
        return [f"{verdict}; distance {answer.distance:.4g}; threshold {answer.threshold:.4g}"]

    with source.load() as engine:
        if other is not None:
            try:  # once and by name, or its fault would be laid on every other picture
                if not engine.detect(other, detect).faces:
                    raise NoFaceError("It shows no face. If it is a ready crop, add --no-detect.")
            except FAULTS_OF_A_PICTURE as error:
                raise EigenfacesError(naming(other, error)) from error
        ask = partial(
            engine.verify, label=label, other=other, detect=detect, false_accept_rate=false_accept_rate
        )
        print_answers(images, as_batch(ask), describe, as_json)


def project(
    images: Images,
    source: EngineSource,
    k: Annotated[int | None, Option("--k", "-k", min=1, help="How many coefficients. Default: all.")] = None,
    detect: Detect = True,
    as_json: Json = False,
) -> None:
    """Print a face's coordinates in the face space."""

    def describe(_: Path, answer: Projection) -> list[str]:
        coefficients = " ".join(f"{each:.1f}" for each in answer.coefficients)
        return [f"residual {answer.residual:.1f}; {plural(answer.k, 'coefficient')} {coefficients}"]

    with source.load() as engine:
        print_answers(images, partial(engine.project_batch, k=k, detect=detect), describe, as_json)


def reconstruct(
    images: Images,
    source: EngineSource,
    k: Annotated[int, Option("--k", "-k", min=1, help="How many eigenfaces.")] = 25,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="Save the result: a file ending in .png, or a folder for many."),
    ] = None,
    detect: Detect = True,
    as_json: Json = False,
) -> None:
    """Rebuild a face from its first k eigenfaces."""
    targets = {} if out is None else _targets(images, out)

    def describe(picture: Path, answer: Reconstruction) -> list[str]:
        parts = [f"{plural(answer.k, 'eigenface')} with {percent(answer.explained_variance)} of the variance"]
        if answer.psnr is not None:
            parts.append(f"MSE {answer.mse:.1f}; PSNR {answer.psnr:.1f} dB")
        parts.append(f"saved as {targets[picture]}" if targets else "add --out to save it")
        return ["; ".join(parts)]

    with source.load() as engine:

        def rebuild(picture: Path) -> Reconstruction:
            answer = engine.reconstruct(picture, k=k, detect=detect)
            if targets:
                write_file(targets[picture], answer.image)
            return answer

        print_answers(images, as_batch(rebuild), describe, as_json)


def _targets(images: Sequence[Path], out: Path) -> dict[Path, Path]:
    """Where each reconstruction goes. None lands on another, nor on an original."""
    if out.suffix.lower() == ".png" and not out.is_dir():
        targets = dict.fromkeys(images, out)
    elif out.suffix and not out.is_dir():
        raise InvalidInputError(f"--out is a file ending in .png, or a folder, got {out}.")
    else:
        # The pictures keep their folders, since s1/9.png and s2/9.png share a name.
        whole = {image: Path(os.path.normpath(image.absolute())) for image in images}
        root = os.path.commonpath([path.parent for path in whole.values()])
        targets = {
            image: out / path.parent.relative_to(root) / f"{path.stem}.png" for image, path in whole.items()
        }
    taken = {image.resolve(): f"is the original {image}" for image in images}
    for image, target in targets.items():
        if target.resolve() in taken:
            raise InvalidInputError(
                f"Cannot save {image} as {target}: that {taken[target.resolve()]}. Give --out another folder."
            )
        taken[target.resolve()] = f"is where {image} goes"
        check_writable(target)
    return targets


def is_face(images: Images, source: EngineSource, detect: Detect = True, as_json: Json = False) -> None:
    """Tell faces from other pictures."""

    def describe(_: Path, answer: FaceVerdict) -> list[str]:
        verdict = "a face" if answer.is_face else "not a face"
        return [f"{verdict}; score {answer.score:.4g}; threshold {answer.threshold:.4g}"]

    with source.load() as engine:
        print_answers(images, as_batch(partial(engine.is_face, detect=detect)), describe, as_json)
