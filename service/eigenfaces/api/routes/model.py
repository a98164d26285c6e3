"""What training learnt."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from eigenfaces.api.inputs import CurrentEngine
from eigenfaces.api.responses import PNG, png
from eigenfaces.api.routing import DirectRoute
from eigenfaces.core.answers import ModelInfo

router = APIRouter(route_class=DirectRoute, tags=["model"])


@router.get("/model")
def get_model(engine: CurrentEngine) -> ModelInfo:
    """The model in service, and the size of its gallery."""
    return engine.info()


@router.get("/model/mean", response_class=Response, responses=PNG)
def get_mean_face(engine: CurrentEngine) -> Response:
    """The mean of the training faces."""
    return png(engine.mean_picture())


@router.get("/model/eigenfaces/{n}", response_class=Response, responses=PNG)
def get_eigenface(
    engine: CurrentEngine, n: Annotated[int, Path(ge=1, description="Counts from 1.")]
) -> Response:
    """One eigenface, scaled to be visible."""
    return png(engine.eigenface_picture(n))
