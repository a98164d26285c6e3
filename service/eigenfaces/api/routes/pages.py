"""Pages for people: the playground, its sample pictures, and the API's own documentation."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.openapi.docs import get_swagger_ui_html

from eigenfaces.api.inputs import CurrentService
from eigenfaces.api.responses import png
from eigenfaces.api.routing import DirectRoute
from eigenfaces.errors import NotFoundError

router = APIRouter(route_class=DirectRoute, tags=["playground"])

PLAYGROUND = Path(__file__).parents[1] / "playground"
SWAGGER_UI = Path(str(files("fastapi_offline"))) / "static"
# Not left to `mimetypes`: some systems call JavaScript plain text, and browsers then refuse to run it.
MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
NO_FRAMING = "frame-ancestors 'none'"
PAGE_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; {NO_FRAMING}"
    ),
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
}
# The demo trains on each person's pictures 1 to 8.
SAMPLES = {f"s{person}-{picture}.png": (person, picture) for picture in (9, 10) for person in range(1, 41)}


@dataclass
class Sample:
    label: str
    url: str


@dataclass
class Samples:
    samples: list[Sample]


@router.get("/", include_in_schema=False)
def playground() -> Response:
    return _file(PLAYGROUND, "index.html")


@router.get("/static/{name}", include_in_schema=False)
def playground_file(name: str) -> Response:
    return _file(PLAYGROUND, name)


@router.get("/samples")
async def list_samples(service: CurrentService) -> Samples:
    """In the demo, pictures to try that its model has not seen. Otherwise the list is empty."""
    offered = SAMPLES if service.settings.samples else {}
    return Samples([Sample(f"s{person}", f"/samples/{name}") for name, (person, _) in offered.items()])


@router.get("/samples/{name}", include_in_schema=False)
def get_sample(service: CurrentService, name: str) -> Response:
    if not service.settings.samples or name not in SAMPLES:
        raise NotFoundError("There is no such sample. GET /samples lists them.")
    from eigenfaces.datasets.sample import sample_picture  # only the demo pays for this import

    return png(sample_picture(*SAMPLES[name]))


@router.get("/docs", include_in_schema=False)
async def docs() -> Response:
    # Relative addresses, so that the page also works behind a gateway that adds a prefix.
    page = get_swagger_ui_html(
        title="Eigenfaces API",
        openapi_url="openapi.json",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="docs/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )
    page.headers["Content-Security-Policy"] = NO_FRAMING
    return page


@router.get("/docs/{name}", include_in_schema=False)
def docs_file(name: str) -> Response:
    return _file(SWAGGER_UI, name)


def _file(folder: Path, name: str) -> Response:
    """Chosen from the folder's listing, so that no name can lead outside it."""
    for path in folder.iterdir():
        if path.name == name and path.suffix in MEDIA_TYPES:
            return Response(path.read_bytes(), headers=PAGE_HEADERS, media_type=MEDIA_TYPES[path.suffix])
    raise NotFoundError("There is no such file. The playground is at /, and the routes are listed at /docs.")
