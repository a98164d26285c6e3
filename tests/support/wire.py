"""Checks on a service's answers, and requests that no well-behaved client would send."""

import socket
from http.client import HTTPResponse

import httpx
from prometheus_client.parser import text_string_to_metric_families


def problem(response, status, kind):
    """The detail of a response that must be this problem."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert document["type"] == f"urn:eigenfaces:problem:{kind}"
    assert document["status"] == status
    assert document["title"]
    return document["detail"]


def named(response):
    """The label of the one face in an answer from /identify."""
    assert response.status_code == 200, response.text
    (face,) = response.json()["faces"]
    return face["label"]


def metric(service, name, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families(service.http.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def connect(service):
    url = httpx.URL(service.url)
    return socket.create_connection((url.host, url.port), timeout=60)


def begin_upload(service, length, path="/identify"):
    """A connection on which the service has asked for a body of `length` bytes, or has refused it."""
    connection = connect(service)
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\nExpect: 100-continue\r\n\r\n"
    )
    connection.sendall(head.encode())
    connection.recv(1, socket.MSG_PEEK)
    return connection


def read_response(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return httpx.Response(response.status, headers=response.getheaders(), content=response.read())
