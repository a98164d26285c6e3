"""FastAPI around scikit-learn's PCA, in float32 and with `assume_finite`, its switch for low latency."""

import base64
import io

import numpy as np
import sklearn
from fastapi import FastAPI
from PIL import Image
from sklearn.decomposition import PCA

from peers.app import Answer, make_app, training_files


def pixels(data: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(data)).convert("L"), np.float32)


def pca() -> FastAPI:
    pictures = np.array([pixels(file.read_bytes()) for file in training_files()])
    matrix = pictures.reshape(len(pictures), -1)
    all_components = PCA(50, svd_solver="full").fit(matrix)
    first_25 = PCA(25, svd_solver="full").fit(matrix)
    training_errors = matrix - all_components.inverse_transform(all_components.transform(matrix))
    threshold = 1.5 * float(np.linalg.norm(training_errors, axis=1).max())

    def rebuild(data: bytes, space: PCA) -> tuple[np.ndarray, np.ndarray, float]:
        face = pixels(data).reshape(1, -1)
        with sklearn.config_context(assume_finite=True):
            coefficients = space.transform(face)
            rebuilt = space.inverse_transform(coefficients)
        return coefficients[0], rebuilt, float(np.linalg.norm(face - rebuilt))

    def project(data: bytes) -> Answer:
        coefficients, _, residual = rebuild(data, all_components)
        return {"coefficients": coefficients.tolist(), "residual": residual}

    def reconstruct(data: bytes) -> Answer:
        _, rebuilt, residual = rebuild(data, first_25)
        png = io.BytesIO()
        picture = rebuilt.reshape(pictures.shape[1:]).round().clip(0, 255).astype(np.uint8)
        Image.fromarray(picture).save(png, "PNG", compress_level=0)  # the product does not compress either
        return {"image": base64.b64encode(png.getvalue()).decode(), "mse": residual**2 / rebuilt.size}

    def is_face(data: bytes) -> Answer:
        _, _, residual = rebuild(data, all_components)
        return {"is_face": residual <= threshold, "residual": residual}

    return make_app({"project": project, "reconstruct": reconstruct, "is-face": is_face})
