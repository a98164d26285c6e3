"""What every peer shares: its training pictures, and routes in each style that FastAPI documents."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, UploadFile

# `def` routes run on a thread pool, which FastAPI advises for blocking work; `async def` routes save that
# hand-over. Which is quicker depends on the work, so a peer has both and is credited with its better figure.
STYLES = ("threaded", "inline")

Answer = dict[str, Any]


def training_files() -> list[Path]:
    """The label of each is the name of its folder."""
    return sorted(Path(os.environ["PEER_TRAINING"]).glob("*/*.*"))


def bare_app() -> FastAPI:
    app = FastAPI()

    @app.get("/ready")
    async def ready() -> None:
        pass

    return app


def make_app(routes: dict[str, Callable[[bytes], Answer]]) -> FastAPI:
    """Serves each function at /STYLE/FORM/NAME."""
    app = bare_app()
    for name, answer in routes.items():
        add_routes(app, name, answer)
    return app


def add_routes(app: FastAPI, name: str, answer: Callable[[bytes], Answer]) -> None:
    # With a declared return type FastAPI serialises through Pydantic, its quickest way.
    @app.post(f"/threaded/multipart/{name}")
    def threaded_multipart(image: UploadFile) -> Answer:
        return answer(image.file.read())

    @app.post(f"/inline/multipart/{name}")
    async def inline_multipart(image: UploadFile) -> Answer:
        return answer(await image.read())

    @app.post(f"/threaded/raw/{name}")
    def threaded_raw(image: Annotated[bytes, Body(media_type="image/jpeg")]) -> Answer:
        return answer(image)

    @app.post(f"/inline/raw/{name}")
    async def inline_raw(request: Request) -> Answer:
        return answer(await request.body())
