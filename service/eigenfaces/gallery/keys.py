"""Salted hashes, by which the store remembers a picture or a name without holding it."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Keys:
    salt: str

    def face(self, digest: str) -> str:
        """A picture. It is also the id of an enrolled face."""
        return self._hash("face", digest)

    def person(self, label: str) -> str:
        return self._hash("person", label)

    def filed(self, face: str, label: str) -> str:
        """A picture, given by its key, as filed under one label."""
        return self._hash("filed", face + label)

    def _hash(self, kind: str, text: str) -> str:
        return hashlib.blake2b(f"{self.salt}:{kind}:{text}".encode(), digest_size=16).hexdigest()
