"""manifest.json: what a model is, and which files hold its arrays."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from eigenfaces.errors import ModelError

FORMAT = 1
KIND = "eigenfaces-model"
MANIFEST = "manifest.json"
# The ending marks a file as ours, so that one of the user's own is never taken for a leftover.
ARRAY_FILE = re.compile(r"[\w.-]+\.[0-9a-f]{16}\.eigenfaces\.npy")


@dataclass(frozen=True)
class ArrayEntry:
    file: str
    bytes: int
    xxh3_128: str

    @classmethod
    def of(cls, name: str, size: int, checksum: str) -> "ArrayEntry":
        return cls(f"{name}.{checksum[:16]}.eigenfaces.npy", size, checksum)

    def __post_init__(self) -> None:
        if not ARRAY_FILE.fullmatch(self.file):
            raise ValueError(f"Not the name of an array file: {self.file!r}")


@dataclass(frozen=True)
class Manifest:
    id: str
    arrays: dict[str, ArrayEntry]
    model: dict[str, Any]

    @classmethod
    def of(cls, arrays: dict[str, ArrayEntry], model: dict[str, Any]) -> "Manifest":
        """The id covers the settings and every array's checksum, so it is the manifest's checksum too."""
        as_read = json.loads(json.dumps(model, default=lambda numpy_value: numpy_value.tolist()))
        content = json.dumps({"arrays": _plain(arrays), "model": as_read}, sort_keys=True)
        return cls(hashlib.sha256(content.encode()).hexdigest()[:16], arrays, as_read)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            document = json.loads((folder / MANIFEST).read_bytes())
            if document["kind"] != KIND or document["format"] < 1:
                raise damaged(folder, MANIFEST, "does not describe a model")
            if document["format"] > FORMAT:
                raise ModelError(
                    f"The model at {folder} has format {document['format']} in its {MANIFEST}, newer than "
                    f"format {FORMAT}, which this version reads. Upgrade eigenfaces, or train again."
                )
            arrays = {name: ArrayEntry(**entry) for name, entry in document["arrays"].items()}
            manifest = cls.of(arrays, document["model"])
            if manifest.id != document["id"]:
                raise damaged(folder, MANIFEST, "has been altered")
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise damaged(folder, MANIFEST, "is cut short or has been altered") from error
        return manifest

    def to_bytes(self) -> bytes:
        head = {"kind": KIND, "format": FORMAT, "id": self.id}
        return json.dumps({**head, "arrays": _plain(self.arrays), "model": self.model}, indent=1).encode()


def _plain(arrays: dict[str, ArrayEntry]) -> dict[str, Any]:
    return {name: asdict(entry) for name, entry in arrays.items()}


def damaged(folder: Path, file: str, how: str) -> ModelError:
    return ModelError(
        f"The model at {folder} is damaged: {file} {how}. Restore the folder from a backup, or train again."
    )
