"""For whoever runs the service: probes and metrics."""

from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from eigenfaces.api.inputs import CurrentEngine, CurrentService
from eigenfaces.api.routing import DirectRoute
from eigenfaces.errors import GalleryError

router = APIRouter(route_class=DirectRoute, tags=["operations"])


@dataclass
class Health:
    status: str


@dataclass
class Readiness:
    status: str
    model: str


@router.get("/health")
async def health() -> Health:
    """The process is alive."""
    return Health("ok")


@router.get("/ready")
def ready(engine: CurrentEngine) -> Readiness:
    """The model is loaded and the gallery answers."""
    try:
        engine.gallery.check()
    except GalleryError as error:
        # This route needs no key, so where the gallery lives goes to the log alone.
        raise GalleryError("The gallery does not answer. The service's log says why.") from error
    return Readiness("ready", engine.id)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(engine: CurrentEngine, service: CurrentService) -> Response:
    """Latency, outcomes and gallery size over all workers, for Prometheus."""
    # Imported on the first scrape, to keep it out of the time to start.
    from prometheus_client import generate_latest

    from eigenfaces.api.metrics import Metrics

    return Response(
        generate_latest(Metrics(service.counters, engine)), media_type="text/plain; version=0.0.4"
    )
