"""Requests that arrive at the same moment are answered in one pass, and must not notice."""

import asyncio

import httpx
import pytest
from support.pictures import encoded
from support.scenes import crop, portrait

CROPS = [encoded(crop(person, 9), "JPEG", quality=90) for person in range(1, 41)]
BODIES = [*CROPS[:5], CROPS[5][:1500], encoded(portrait(3, 9).resize((160, 120))), *CROPS[6:]]


@pytest.mark.parametrize("model", ["eigen_model", "default_model"])
def test_each_answer_is_exactly_what_it_would_be_alone(request, start_service, model):
    service = start_service(request.getfixturevalue(model))
    paths = ["/identify", "/identify?top=1", "/project?k=7", "/reconstruct", "/is-face"]
    asks = [(path, body) for path in paths for body in BODIES]
    alone = [service.http.post(path, content=body) for path, body in asks]
    assert [answer.status_code for answer in alone].count(400) == len(paths)

    async def at_once():
        async with httpx.AsyncClient(base_url=service.url, timeout=60, trust_env=False) as client:
            return await asyncio.gather(*(client.post(path, content=body) for path, body in asks))

    for _ in range(2):
        assert [answer.json() for answer in asyncio.run(at_once())] == [answer.json() for answer in alone]
