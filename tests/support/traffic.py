"""Clients that keep a service busy while a test does something to it."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx


def client_of(service):
    """A client with a connection of its own, and so with the next worker in turn."""
    return httpx.Client(base_url=service.url, timeout=60, trust_env=False)


@contextmanager
def clients(service, count, step):
    """Each of `count` clients calls `step(http, number)` again and again. No number comes twice."""
    numbers, done = itertools.count(), threading.Event()

    def run():
        with client_of(service) as http:
            while not done.wait(0.01):
                step(http, next(numbers))

    with ThreadPoolExecutor(count) as pool:
        running = [pool.submit(run) for _ in range(count)]
        try:
            yield
        finally:
            done.set()
        for client in running:
            client.result()
