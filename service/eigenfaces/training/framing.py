"""Deciding, from the pictures and the options, how faces will be framed."""

import math

from eigenfaces.datasets.dataset import Dataset, Progress
from eigenfaces.errors import DatasetError
from eigenfaces.imaging.pose import FACE_FRAME, FACE_SIZE, Frame, Size
from eigenfaces.model.finder import FaceFinder
from eigenfaces.model.framing import Framing
from eigenfaces.training import survey
from eigenfaces.training.options import TrainingOptions
from eigenfaces.training.prior import sample_finder

_MOST_VALUES = 2**31  # in the eigenbasis: 8 GB


def choose_framing(
    dataset: Dataset, options: TrainingOptions, progress: Progress | None
) -> tuple[Framing, str]:
    """The framing, and a sentence that says why."""
    if options.prior:
        finder = sample_finder()
        sightings = survey.survey(dataset, finder, 60, progress)
    else:
        sightings = survey.survey(dataset, FaceFinder(), 300, progress)
        finder = survey.learn_finder(sightings)
    if not sightings:
        raise DatasetError(f"No picture in {dataset.name} can be read.")

    shows_faces = survey.shows_faces(sightings)
    detect = survey.are_photos(sightings) if options.detect is None else options.detect
    size = options.size or (FACE_SIZE if detect else survey.usual_size(sightings))
    frame = survey.usual_frame(sightings) if shows_faces and not detect else _face_frame(size)
    framing = Framing(size, options.tone, detect, frame, finder, shows_faces or detect)
    if math.prod(framing.shape) * min(len(dataset.items), options.components or 150) > _MOST_VALUES:
        raise DatasetError(
            f"At {size[0]}×{size[1]} the eigenfaces would take more than 8 GB. Choose a smaller --size."
        )

    if options.detect is not None:
        reason = "As asked"
    elif detect:
        reason = "The pictures are photos"
    else:
        reason = "The pictures are ready crops" if shows_faces else "Few or none of the pictures show a face"
    action = "the face in each is found and framed" if detect else "each picture is taken whole"
    other = "" if options.detect is not None else f" ({'--no-detect' if detect else '--detect'} overrides)"
    return framing, f"{reason}: {action}, at {size[0]}×{size[1]}{other}."


def _face_frame(size: Size) -> Frame:
    """The usual area of the face, in the shape of `size`."""
    width = round(math.sqrt(FACE_FRAME.width * FACE_FRAME.height * size[0] / size[1]), 4)
    height = round(width * size[1] / size[0], 4)
    return Frame(-width / 2, -height / 2, width, height)
