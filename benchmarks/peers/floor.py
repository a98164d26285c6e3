"""The floor: FastAPI receiving the whole request, in either form, and doing nothing with it."""

from fastapi import FastAPI, Request

from peers.app import bare_app


def nothing() -> FastAPI:
    app = bare_app()

    @app.post("/")
    async def receive(request: Request) -> dict[str, int]:
        return {"bytes": len(await request.body())}

    return app
