"""OpenCV's three recognisers, on crops that the product framed."""

import cv2
import numpy as np

RECOGNISERS = {
    "Eigen": lambda: cv2.face.EigenFaceRecognizer.create(100),
    "Fisher": lambda: cv2.face.FisherFaceRecognizer.create(),
    "LBPH": lambda: cv2.face.LBPHFaceRecognizer.create(),
}

Labelled = list[tuple[str, np.ndarray]]


def peer_figures(name: str, train: Labelled, test: Labelled, strangers: list[np.ndarray]) -> str:
    """Rank-1 and, with strangers, the share named at a threshold chosen in hindsight to name 1% of them."""
    people = sorted({label for label, _ in train})
    recogniser = RECOGNISERS[name]()
    recogniser.train([crop for _, crop in train], np.array([people.index(label) for label, _ in train]))
    nearest, distances = np.transpose([recogniser.predict(crop) for _, crop in test])
    right = nearest == [people.index(label) for label, _ in test]
    if not strangers:
        return f"{right.mean():.1%}"
    threshold = np.quantile([recogniser.predict(crop)[1] for crop in strangers], 0.01)
    return f"{right.mean():.1%}; {np.mean(right & (distances < threshold)):.0%} named"
