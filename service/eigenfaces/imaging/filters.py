"""Filters and local histograms over a stack of small square pictures.

Separable filters are written as matrices. A whole stack then takes a few BLAS calls, which
release the interpreter's lock, where OpenCV would take a few calls for each picture.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Stack: TypeAlias = NDArray[np.float32]


# Freeing one large block makes glibc keep such memory from then on. Otherwise it returns the temporaries
# of every face to the system, and faulting them in again costs a third of the time.
np.empty(2**23, np.uint8)


class Filter(NamedTuple):
    """`down @ picture` filters the columns, and `picture @ across` the rows."""

    down: Stack
    across: Stack  # a copy of the transpose, since small products are much slower through a view

    @classmethod
    def of(cls, matrix: ArrayLike) -> "Filter":
        down = np.asarray(matrix, np.float32)
        return cls(down, down.T.copy())

    def both_ways(self, pictures: Stack) -> Stack:
        return self.down @ pictures @ self.across


@cache
def convolution(side: int, taps: tuple[float, ...]) -> Filter:
    """Edges are mirrored."""
    padded = np.pad(np.eye(side), ((len(taps) // 2,) * 2, (0, 0)), mode="reflect")
    return Filter.of(sum(tap * padded[at : at + side] for at, tap in enumerate(taps)))


@cache
def _gaussian(side: int, sigma: float) -> Filter:
    reach = round(3 * sigma)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return convolution(side, tuple(taps / taps.sum()))


def blurred(pictures: Stack, sigma: float) -> Stack:
    return _gaussian(pictures.shape[-1], sigma).both_ways(pictures)


@cache
def _pooling(side: int, cells: int) -> Filter:
    """Averages over a grid of overlapping triangular windows, so that a small shift makes a small change."""
    places, centres = (np.arange(side) + 0.5) * cells / side, np.arange(cells) + 0.5
    weights = np.maximum(1 - np.abs(places - centres[:, None]), 0)
    return Filter.of(weights / weights.sum(axis=1, keepdims=True))


@cache
def _direction_weights(directions: int) -> Stack:
    angles = np.arange(directions) * 2 * np.pi / directions
    # A gradient counts for a direction by how far its cosine exceeds that of the next direction.
    reach = np.full(directions, np.cos(angles[1]))
    return np.stack([np.cos(angles), np.sin(angles), -reach], axis=1).astype(np.float32)


def gradient_histograms(pictures: Stack, directions: int, cells: int) -> Stack:
    """Edge strength by direction and place: pictures × directions × cells × cells."""
    count, side = len(pictures), pictures.shape[-1] - 2
    gradients = np.empty((count, 3, side, side), np.float32)
    across, down, length = gradients[:, 0], gradients[:, 1], gradients[:, 2]
    np.subtract(pictures[:, 1:-1, 2:], pictures[:, 1:-1, :-2], out=across)
    np.subtract(pictures[:, 2:, 1:-1], pictures[:, :-2, 1:-1], out=down)
    np.sqrt(across * across + down * down, out=length)
    strengths = _direction_weights(directions) @ gradients.reshape(count, 3, -1)
    np.maximum(strengths, np.zeros(side * side, np.float32), out=strengths)  # a scalar 0 is not vectorised
    return _pooling(side, cells).both_ways(strengths.reshape(count, directions, side, side))


def pattern_histograms(signs: Sequence[NDArray[np.bool_]], cells: int) -> Stack:
    """How often each combination of the signs occurs, by place: pictures × patterns × cells × cells."""
    count, side, patterns = len(signs[0]), signs[0].shape[-1], 2 ** len(signs)
    codes = np.zeros(signs[0].shape, np.uint8)
    for sign in reversed(signs):
        codes += codes
        codes += sign.view(np.uint8)
    tiles, windows = side // 4, _pooling(side // 4, cells).down
    bins = _first_bins(count, side, patterns) + codes
    counts = np.bincount(bins.ravel(), minlength=count * tiles**2 * patterns).astype(np.float32)
    down = windows @ counts.reshape(count, tiles, -1)
    return np.moveaxis(windows @ down.reshape(count, cells, tiles, patterns), 3, 1)


@cache
def _first_bins(count: int, side: int, patterns: int) -> NDArray[np.intp]:
    """Every tile of 4×4 pixels, in every picture, has its own run of bins."""
    tiles = np.arange(count * (side // 4) ** 2).reshape(count, side // 4, side // 4)
    return tiles.repeat(4, axis=1).repeat(4, axis=2) * patterns


def root_shares(histograms: Stack, damping: float = 0.0) -> Stack:
    """Square roots of each cell's shares, so that contrast drops out. `damping` quietens flat cells."""
    flat = histograms.reshape(*histograms.shape[:2], -1)
    totals = np.add.reduce(flat, axis=1, keepdims=True)
    totals += np.add.reduce(totals, axis=2, keepdims=True) * (damping / flat.shape[2]) + 1e-4
    shares: Stack = np.sqrt(flat / totals)
    return shares.reshape(histograms.shape)
