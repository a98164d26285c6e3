"""Many pictures in one request. A bad one costs only its own place in the results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from fastapi import APIRouter

from eigenfaces.api.inputs import (
    Components,
    CurrentEngine,
    Detect,
    FalseAcceptRate,
    ManyPictures,
    Neighbors,
    Top,
    Upload,
)
from eigenfaces.api.problems import PictureProblem, problem_of
from eigenfaces.api.routing import BatchRoute
from eigenfaces.core.answers import Identification, Projection
from eigenfaces.errors import EigenfacesError

Answer = TypeVar("Answer")

router = APIRouter(route_class=BatchRoute, tags=["batches"])


@dataclass
class IdentificationBatch:
    """One result for each picture, in the order sent."""

    results: list[Identification | PictureProblem]


@dataclass
class ProjectionBatch:
    """One result for each picture, in the order sent."""

    results: list[Projection | PictureProblem]


@router.post("/identify/batch")
def identify_batch(
    engine: CurrentEngine,
    uploads: ManyPictures,
    top: Top = 3,
    neighbors: Neighbors = 1,
    detect: Detect = True,
    false_accept_rate: FalseAcceptRate = None,
) -> IdentificationBatch:
    """`/identify` for each picture."""

    def identify(files: list[bytes]) -> Sequence[Identification | EigenfacesError]:
        return engine.identify_batch(
            files, top=top, neighbors=neighbors, detect=detect, false_accept_rate=false_accept_rate
        )

    return IdentificationBatch(_in_order(uploads, identify))


@router.post("/project/batch")
def project_batch(
    engine: CurrentEngine, uploads: ManyPictures, k: Components = None, detect: Detect = True
) -> ProjectionBatch:
    """`/project` for each picture."""

    def project(files: list[bytes]) -> Sequence[Projection | EigenfacesError]:
        return engine.project_batch(files, k, detect)

    return ProjectionBatch(_in_order(uploads, project))


def _in_order(
    uploads: list[Upload], answer_all: Callable[[list[bytes]], Sequence[Answer | EigenfacesError]]
) -> list[Answer | PictureProblem]:
    answers = iter(answer_all([each.content for each in uploads if isinstance(each.content, bytes)]))
    results: list[Answer | PictureProblem] = []
    for index, upload in enumerate(uploads):
        result = next(answers) if isinstance(upload.content, bytes) else upload.content
        if not isinstance(result, EigenfacesError):
            results.append(result)
        elif result.status >= 500:  # our fault, not this picture's
            raise result
        else:
            problem = problem_of(result)
            name = f" ({upload.filename})" if upload.filename else ""
            problem.detail = f"Picture {index + 1} of {len(uploads)}{name}: {problem.detail}"
            results.append(PictureProblem(**vars(problem), index=index, filename=upload.filename))
    return results
