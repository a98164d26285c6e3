"""Toy models for gallery tests. A picture is a number, and its vector is drawn from it and the model."""

import hashlib
import random

import numpy as np

from eigenfaces.gallery.gallery import Gallery, NewFace, TrainingFaces


def digest(picture):
    return hashlib.sha256(str(picture).encode()).hexdigest()[:24]


def crop(picture):
    return b"%12d" % picture + random.Random(picture).randbytes(300 + picture * 977 % 5000)


class Toy:
    """`labels` maps each training picture to its label."""

    def __init__(self, labels=None, name="first", geometry="cosine", width=48):
        self.labels, self.name, self.geometry, self.width = dict(labels or {}), name, geometry, width
        self.embedded = []

    def vector(self, picture):
        values = np.random.default_rng([picture, *self.name.encode()]).standard_normal(self.width, np.float32)
        return values / np.linalg.norm(values) if self.geometry == "cosine" else values * 1000

    def face(self, picture, label):
        return NewFace(label, digest(picture), crop(picture), '{"at": 1}', self.vector(picture))

    def embed(self, data, placement):
        assert placement == '{"at": 1}'
        self.embedded.append(int(data[:12]))
        return self.vector(int(data[:12]))

    def open(self, location):
        pictures = list(self.labels)
        vectors = np.array([self.vector(picture) for picture in pictures]).reshape(len(pictures), self.width)
        ids, labels = [digest(picture) for picture in pictures], list(self.labels.values())
        training = TrainingFaces(
            self.name, self.geometry, ids, labels, vectors, lambda row: crop(pictures[row])
        )
        return Gallery(location, training, self.embed)


def contents(gallery):
    """Each picture in the gallery, and its label."""
    return {int(gallery.picture(face.id)[:12]): face.label for face in gallery.faces(limit=10_000).faces}


def id_of(gallery, picture):
    return next(
        face.id for face in gallery.faces(limit=10_000).faces if gallery.picture(face.id) == crop(picture)
    )
