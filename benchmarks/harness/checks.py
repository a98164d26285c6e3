"""Whether an answer is right. Nothing is timed until enough of its answers are."""

import io
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from harness.data import Probe, grey
from harness.processes import Server

Check = Callable[[Probe, Any], bool]


def share_right(
    server: Server, requests: Sequence[httpx.Request], probes: Sequence[Probe], check: Check, at_least: float
) -> float:
    right = 0
    for request, probe in zip(requests, probes, strict=True):
        response = server.http.send(request)
        if response.status_code != 200:
            raise SystemExit(f"{request.url} answered {response.status_code}: {response.text}")
        right += check(probe, response.json())
    if right < at_least * len(probes):
        raise SystemExit(f"{requests[0].url} is right for only {right} of {len(probes)} pictures.")
    return right / len(probes)


def nearest_is_right(probe: Probe, answer: Any) -> bool:
    """Rank-1, since the peers have no threshold: they give the nearest label and no candidates."""
    return any(face.get("candidates", [face])[0]["label"] == probe.label for face in answer["faces"][:1])


def face_space_checks(training: Path) -> dict[str, Check]:
    """For each route, agreement with a float64 SVD of the training pictures."""
    matrix = np.array([grey(file).ravel() for file in training.glob("*/*.pgm")], np.float64)
    mean = matrix.mean(axis=0)
    basis = np.linalg.svd(matrix - mean, full_matrices=False).Vh

    def close(residual: float, probe: Probe, k: int) -> bool:
        face = grey(io.BytesIO(probe.jpeg)).ravel() - mean
        return math.isclose(residual, np.linalg.norm(face - face @ basis[:k].T @ basis[:k]), rel_tol=0.005)

    return {
        "project": lambda probe, answer: close(answer["residual"], probe, 50),
        "reconstruct": lambda probe, answer: close(math.sqrt(answer["mse"] * mean.size), probe, 25),
        "is-face": lambda probe, answer: answer["is_face"] and close(answer["residual"], probe, 50),
    }
