"""FastAPI around OpenCV's recognisers, used as in its face recognition and cascade tutorials."""

import threading
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from fastapi import FastAPI

from peers.app import Answer, make_app, training_files

CROP = (100, 100)
DETECTION_SIDE = 640  # larger photos are shrunk for the cascade, as OpenCV's facedetect sample can
per_thread = threading.local()  # a cascade cannot be shared between threads


def whole(picture: np.ndarray) -> list[np.ndarray]:
    return [picture]


def detected(photo: np.ndarray) -> list[np.ndarray]:
    """Every face, the most central first."""
    if not hasattr(per_thread, "cascade"):
        per_thread.cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")
    if (scale := DETECTION_SIDE / max(photo.shape)) < 1:
        photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR_EXACT)
    boxes = per_thread.cascade.detectMultiScale(cv2.equalizeHist(photo), 1.1, 3, minSize=(30, 30))
    middle = np.array(photo.shape[::-1]) / 2
    boxes = sorted(boxes, key=lambda box: np.linalg.norm(box[:2] + box[2:] / 2 - middle))
    return [cv2.resize(photo[y : y + height, x : x + width], CROP) for x, y, width, height in boxes]


def serve(recogniser: Any, faces_in: Callable[[np.ndarray], list[np.ndarray]]) -> FastAPI:
    faces, labels = [], []
    for file in training_files():
        for face in faces_in(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE))[:1]:
            faces.append(face)
            labels.append(file.parent.name)
    names, numbers = np.unique(labels, return_inverse=True)
    recogniser.train(faces, numbers.astype(np.int32))

    def identify(data: bytes) -> Answer:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
        found = map(recogniser.predict, faces_in(picture))
        return {"faces": [{"label": str(names[number]), "distance": distance} for number, distance in found]}

    return make_app({"identify": identify})


def eigenfaces() -> FastAPI:
    return serve(cv2.face.EigenFaceRecognizer_create(50), whole)


def lbph() -> FastAPI:
    return serve(cv2.face.LBPHFaceRecognizer_create(), whole)


def cascade_and_lbph() -> FastAPI:
    return serve(cv2.face.LBPHFaceRecognizer_create(), detected)
