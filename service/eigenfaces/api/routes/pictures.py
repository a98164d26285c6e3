"""Questions about one picture."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from eigenfaces.api.inputs import (
    Components,
    CurrentEngine,
    Detect,
    FalseAcceptRate,
    Neighbors,
    OnePicture,
    OtherPicture,
    PictureOrCoefficients,
    PrefersPng,
    Top,
)
from eigenfaces.api.responses import PNG, png
from eigenfaces.api.routing import PictureRoute
from eigenfaces.api.service import Call
from eigenfaces.core.answers import (
    Detection,
    FaceVerdict,
    Identification,
    Projection,
    Reconstruction,
    Verification,
)

router = APIRouter(route_class=PictureRoute, tags=["pictures"])


@router.post("/identify")
async def identify(
    call: Call,
    picture: OnePicture,
    top: Top = 3,
    neighbors: Neighbors = 1,
    detect: Detect = True,
    false_accept_rate: FalseAcceptRate = None,
) -> Identification:
    """Name every face in the picture. A stranger's `label` is null."""
    return await call.ask(call.engine.identify_each, picture, top, neighbors, detect, false_accept_rate)


@router.post("/verify")
def verify(
    engine: CurrentEngine,
    picture: OnePicture,
    other: OtherPicture,
    label: Annotated[
        str | None, Query(description="The person to compare with, unless `other` is sent.")
    ] = None,
    detect: Detect = True,
    false_accept_rate: FalseAcceptRate = None,
) -> Verification:
    """Is this the person `label`, or the same person as in the picture `other`?"""
    return engine.verify(picture, label, other, detect, false_accept_rate)


@router.post("/detect")
def detect(engine: CurrentEngine, picture: OnePicture, detect: Detect = True) -> Detection:
    """Find the faces, the most prominent first."""
    return engine.detect(picture, detect)


@router.post("/is-face")
async def is_face(call: Call, picture: OnePicture, detect: Detect = True) -> FaceVerdict:
    """Judge whether the picture is a face, by how well the edges of known faces explain its own."""
    return await call.ask(call.engine.is_face_each, picture, detect)


@router.post("/project")
async def project(call: Call, picture: OnePicture, k: Components = None, detect: Detect = True) -> Projection:
    """The face's coordinates along the first `k` eigenfaces; by default, along all."""
    return await call.ask(call.engine.project_each, picture, k, detect)


@router.post("/reconstruct", response_model=Reconstruction, responses=PNG)
async def reconstruct(
    call: Call,
    source: PictureOrCoefficients,
    as_png: PrefersPng,
    k: Components = None,
    detect: Detect = True,
) -> Reconstruction | Response:
    """Rebuild a face from `k` eigenfaces: by default 25 for a picture, and one for each of `coefficients`.

    With `Accept: image/png` the answer is the picture itself.
    """
    if isinstance(source, list):
        rebuild = partial(call.engine.reconstruct_coefficients, source, k)
        rebuilt = await call.service.lanes.for_pixels(0).run(rebuild, call.receive)
    else:
        rebuilt = await call.ask(call.engine.reconstruct_each, source, k or 25, detect)
    return png(rebuilt.image) if as_png else rebuilt


@router.post("/crop", response_class=Response, responses=PNG)
def crop(engine: CurrentEngine, picture: OnePicture, detect: Detect = True) -> Response:
    """The face as the model sees it: framed, at the model's size and in its tone."""
    return png(engine.crop(picture, detect))
