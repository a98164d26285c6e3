"""Everything that decides an answer, and how it maps to a folder of arrays and a manifest."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenfaces.core.answers import Expectation
from eigenfaces.core.arrays import Rows
from eigenfaces.core.facespace import FaceSpace
from eigenfaces.core.thresholds import Calibration
from eigenfaces.errors import ModelError
from eigenfaces.imaging.align import Aligner
from eigenfaces.imaging.pose import Frame
from eigenfaces.model.examiner import Examiner
from eigenfaces.model.face_check import FaceCheck
from eigenfaces.model.finder import FaceFinder
from eigenfaces.model.framing import Framing
from eigenfaces.model.matchers import MATCHERS, Matcher
from eigenfaces.model.storage import load_folder, save_folder


@dataclass(frozen=True, eq=False)
class KnownFaces:
    """The labelled training faces, a row each."""

    ids: list[str]
    labels: list[str]
    pixels: Rows
    vectors: Rows  # in the matcher's space
    projections: Rows  # in the face space


@dataclass(frozen=True, eq=False)
class Model:
    space: FaceSpace
    framing: Framing
    face_check: FaceCheck
    matcher: Matcher
    calibration: Calibration | None  # None for a classifier, which never says "unknown"
    false_accept_rate: float
    known: KnownFaces
    training_faces: int
    expected: Expectation
    notes: list[str]
    id: str = ""  # set by saving

    def save(self, path: str | Path) -> "Model":
        """Write the model in one atomic step, and return it with its id."""
        framing, examiner, known = self.framing, self.framing.finder.examiner, self.known
        manifest = {
            "size": framing.size,
            "tone": framing.tone,
            "detect": framing.detect,
            "frame": list(framing.frame),
            "shows_faces": framing.shows_faces,
            "total_variance": self.space.total_variance,
            "face_threshold": self.face_check.threshold,
            "matcher": self.matcher.name,
            "calibration": self.calibration and asdict(self.calibration),
            "false_accept_rate": self.false_accept_rate,
            "training_faces": self.training_faces,
            "expected": asdict(self.expected),
            "notes": self.notes,
            "labels": known.labels,
        }
        arrays: dict[str, Rows | None] = {
            "mean": self.space.mean,
            "basis": self.space.basis,
            "eigenvalues": self.space.eigenvalues,
            "scale": self.space.scale,
            "face_check": self.face_check.basis,
            "finder.aligner": examiner.aligner.maps if examiner else None,
            "finder.check": examiner.check.basis if examiner else None,
            "finder.mean_texture": examiner.mean_texture if examiner else None,
            "ids": np.array(known.ids, np.bytes_),
            "pixels": known.pixels,
            "projections": known.projections,
            "vectors": None if known.vectors is known.projections else known.vectors,
            **{f"matcher.{name}": array for name, array in self.matcher.arrays().items()},
        }
        present = {name: array for name, array in arrays.items() if array is not None}
        return replace(self, id=save_folder(Path(path), manifest, present))

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        model_id, manifest, arrays = load_folder(Path(path))
        if manifest["matcher"] not in MATCHERS:
            raise ModelError(
                f"The model in {path} uses the matcher {manifest['matcher']!r}, which this release lacks. "
                "Upgrade eigenfaces, or train again."
            )
        space = FaceSpace(
            arrays["mean"],
            arrays["basis"],
            arrays["eigenvalues"],
            manifest["total_variance"],
            arrays.get("scale"),
        )
        own_arrays = {
            name.removeprefix("matcher."): array
            for name, array in arrays.items()
            if name.startswith("matcher.")
        }
        return cls(
            space,
            _framing(manifest, arrays),
            FaceCheck(arrays["face_check"], manifest["face_threshold"]),
            MATCHERS[manifest["matcher"]].restore(space, own_arrays),
            manifest["calibration"] and Calibration(**manifest["calibration"]),
            manifest["false_accept_rate"],
            KnownFaces(
                arrays["ids"].astype(str).tolist(),
                manifest["labels"],
                arrays["pixels"],
                arrays.get("vectors", arrays["projections"]),
                arrays["projections"],
            ),
            manifest["training_faces"],
            Expectation(**manifest["expected"]),
            manifest["notes"],
            model_id,
        )


def _framing(manifest: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Framing:
    finder = FaceFinder()
    if "finder.aligner" in arrays:
        aligner, check = Aligner(arrays["finder.aligner"]), FaceCheck(arrays["finder.check"], 1.0)
        finder = FaceFinder(Examiner(aligner, check, arrays["finder.mean_texture"]))
    width, height = manifest["size"]
    frame = Frame(*manifest["frame"])
    return Framing(
        (width, height), manifest["tone"], manifest["detect"], frame, finder, manifest["shows_faces"]
    )
