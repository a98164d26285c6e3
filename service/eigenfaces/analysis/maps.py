"""Five ways to lay the faces out on a plane."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.manifold import MDS, TSNE, LocallyLinearEmbedding, SpectralEmbedding, trustworthiness
from threadpoolctl import threadpool_limits

from eigenfaces.analysis.study import SEED, Study, subsample
from eigenfaces.core.arrays import Indices, Matrix
from eigenfaces.core.neighbours import distances
from eigenfaces.errors import DatasetError

_MIN_FACES = 30
_MAX_FACES = 800
NEIGHBOURS = 5  # that a trustworthy map keeps


@dataclass(frozen=True)
class Maps:
    faces: Indices  # into the study's sample
    components: int  # that the methods were given
    graph_neighbours: int  # of LLE and Laplacian eigenmaps
    points: dict[str, Matrix]  # by method, faces × 2
    trustworthiness: dict[str, float]


def make_maps(study: Study) -> Maps:
    if len(study.sample) < _MIN_FACES:
        raise DatasetError(
            f"Maps of neighbourhoods need {_MIN_FACES} pictures, and there are {len(study.sample)}."
        )
    if study.space.components < 3:
        raise DatasetError(
            "The pictures vary in fewer than three directions, so there is nothing to flatten."
        )
    faces = subsample(study.sample, _MAX_FACES)
    scores = study.scores[faces, : max(3, study.k)].astype(np.float64)
    scores /= scores[:, :2].std()
    apart = distances(scores, scores, "euclidean").astype(np.float64)
    # More neighbours than a person usually has pictures, or the graph falls into one island a person.
    neighbours = min(20, len(faces) // 4)
    mds = MDS(metric="precomputed", init="classical_mds", max_iter=150, random_state=SEED)
    lle = LocallyLinearEmbedding(n_neighbors=neighbours, reg=0.01, eigen_solver="dense")
    laplacian = SpectralEmbedding(n_neighbors=neighbours, random_state=SEED)
    tsne = TSNE(perplexity=min(30, len(faces) / 4), max_iter=500, random_state=SEED)
    # At this size, threads cost more than they save.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Graph is not fully connected")  # the map shows it, as islands
        points = {
            "PCA": scores[:, :2],
            "MDS": mds.fit_transform((apart + apart.T) / 2),
            "LLE": lle.fit_transform(scores),
            "Laplacian eigenmaps": laplacian.fit_transform(scores),
            "t-SNE": tsne.fit_transform(scores),
        }
        trust = {
            method: float(trustworthiness(scores, plane, n_neighbors=NEIGHBOURS))
            for method, plane in points.items()
        }
    return Maps(faces, scores.shape[1], neighbours, points, trust)
