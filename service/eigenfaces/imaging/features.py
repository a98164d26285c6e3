"""Descriptions of framed faces that light and small shifts change little."""

from collections.abc import Callable, Sequence

import numpy as np

from eigenfaces.core.arrays import Indices, Matrix, Pixels
from eigenfaces.core.neighbours import unit_length
from eigenfaces.imaging.filters import (
    Stack,
    blurred,
    convolution,
    gradient_histograms,
    pattern_histograms,
    root_shares,
)
from eigenfaces.imaging.pose import resized
from eigenfaces.imaging.tones import in_tone

Crops = Pixels | Sequence[Pixels]  # several framed faces, grey or in colour

OUTLINE_SIDE = 40
TEXTURE_SIDE = 64
_CHUNK = 8  # faces at a time: more would fall out of the processor's cache

# A windowed constant, sine and cosine over five pixels, and the pairs of them (down, across) whose
# signs make a pattern. The signs of local phase survive blur and any smooth change of light.
_WAVES = ((0.5, 0.85, 1.0, 0.85, 0.5), (-0.43, -0.74, 0.0, 0.74, 0.43), (-0.47, 0.1, 0.74, 0.1, -0.47))
_PHASES = ((0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (1, 2))
_FLIPPED_BY_MIRROR = sum(1 << bit for bit, (_, across) in enumerate(_PHASES) if across == 1)
_MIRRORED_PATTERNS = np.arange(2 ** len(_PHASES)) ^ _FLIPPED_BY_MIRROR
_MIRRORED_DIRECTIONS = (6 - np.arange(12)) % 12


def outline_features(crops: Crops) -> Matrix:
    """Coarse edges, a unit row for each crop: what makes it a face, and where. A flat crop gives zeros."""
    return _describe(crops, OUTLINE_SIDE, _outline)


def texture_features(crops: Crops) -> Matrix:
    """Fine edges and patterns, a row for each crop: what makes it this face, and not that one."""
    # A second, closer view evens out errors in the framing.
    views = _describe([view for crop in crops for view in (crop, _closer(crop))], TEXTURE_SIDE, _texture)
    return views[0::2] + views[1::2]


def _closer(crop: Pixels) -> Pixels:
    down, across = (round(0.04 * side) for side in crop.shape[:2])
    return crop[down : crop.shape[0] - down, across : crop.shape[1] - across]


def _describe(crops: Crops, side: int, describe: Callable[[Stack], Stack]) -> Matrix:
    def of_chunk(chunk: Crops) -> Stack:
        return describe(
            np.array([in_tone(resized(crop, (side, side)), "luma") for crop in chunk], np.float32)
        )

    if len(crops) <= _CHUNK:
        return of_chunk(crops)
    return np.concatenate([of_chunk(crops[at : at + _CHUNK]) for at in range(0, len(crops), _CHUNK)])


def _outline(pictures: Stack) -> Stack:
    edges = root_shares(gradient_histograms(pictures, directions=8, cells=10), damping=0.2)
    edges -= np.add.reduce(edges, 1, keepdims=True) / 8  # noise has every direction alike, and must not count
    return np.asarray(unit_length(edges.reshape(len(pictures), -1)), np.float32)


def _texture(pictures: Stack) -> Stack:
    logs = np.log(pictures + 2)
    fine, coarse = _evenly_lit(logs, 0.5, 1.2, 3.0), _evenly_lit(logs, 1.0, 2.0, 4.0)
    parts = [0.7 * _edges(pictures, 10), 1.2 * _edges(fine, 14), _edges(coarse, 12), _phases(coarse)]
    return np.concatenate(parts, axis=1)


def _edges(pictures: Stack, cells: int) -> Stack:
    edges = root_shares(gradient_histograms(pictures, directions=12, cells=cells), damping=0.1)
    return _folded(edges, _MIRRORED_DIRECTIONS)


def _phases(pictures: Stack) -> Stack:
    waves = [convolution(TEXTURE_SIDE, taps) for taps in _WAVES]
    rows = [pictures @ wave.across for wave in waves]
    # Just above zero, or rounding would decide the pattern of a flat patch.
    signs = [waves[down].down @ rows[across] > 1e-3 for down, across in _PHASES]
    patterns = root_shares(pattern_histograms(signs, cells=8))
    return _folded(patterns, _MIRRORED_PATTERNS)


def _evenly_lit(logs: Stack, finest: float, coarsest: float, region: float) -> Stack:
    """After Tan and Triggs: a band of the logarithm's detail, with the contrast of each region made equal."""
    detail = blurred(logs, finest) - blurred(logs, coarsest)
    contrast = blurred(np.abs(detail), region)
    detail /= contrast + 0.3 * contrast.mean(axis=(1, 2), keepdims=True) + 1e-3
    return detail


def _folded(histograms: Stack, mirrored_bins: Indices) -> Stack:
    """The mean of the face's two halves, with a length of about 1. It halves both the noise and the size."""
    count, _, cells, _ = histograms.shape
    half = cells // 2
    both: Stack = histograms[..., :half] + histograms[:, mirrored_bins, :, : half - 1 : -1]
    both *= 0.5 / (cells * half) ** 0.5
    return both.reshape(count, -1)
