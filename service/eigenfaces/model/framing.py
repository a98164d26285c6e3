"""How a picture becomes the model's pixels. Training and serving both come through here."""

from dataclasses import dataclass

import xxhash

from eigenfaces.core.answers import Box
from eigenfaces.core.arrays import Pixels
from eigenfaces.imaging.decode import Picture, Tone
from eigenfaces.imaging.pose import Frame, Pose, Size, cut, resized
from eigenfaces.imaging.pyramid import detailed
from eigenfaces.model.finder import FaceFinder


@dataclass(slots=True)
class FramedFace:
    pixels: Pixels
    box: Box
    pose: Pose | None  # None for a picture taken whole
    score: float | None = None  # from the face check, if it has already been made


@dataclass(frozen=True, eq=False)
class Framing:
    size: Size
    tone: Tone
    detect: bool  # whether the training pictures were photos, and not ready crops
    frame: Frame  # the part of a face that the model's pixels show
    finder: FaceFinder
    shows_faces: bool  # False when the training pictures showed none that the detector knows

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size[1], self.size[0], 3) if self.tone == "color" else (self.size[1], self.size[0])

    def whole(self, picture: Picture) -> FramedFace:
        # At twice the size, so that a JPEG's coarser reduction does not show in the result.
        pixels = picture.pixels(self.tone, (2 * self.size[0], 2 * self.size[1]))
        return FramedFace(resized(pixels, self.size), Box(0, 0, picture.width, picture.height), None)

    def at(self, picture: Picture, pose: Pose) -> FramedFace:
        pixels, factor = detailed(picture, self.tone, self.size[0] / (self.frame.width * pose.size))
        box = pose.box(self.frame, picture.width, picture.height)
        return FramedFace(cut(pixels, pose.scaled(factor), self.frame, self.size), box, pose)

    def is_filled_by(self, pose: Pose, picture: Picture) -> bool:
        """Whether the picture is about the frame that this face would get anyway."""
        share = pose.size**2 * self.frame.width * self.frame.height / (picture.width * picture.height)
        return self.could_be_crop(picture) and 0.7 < share < 1 / 0.7

    def could_be_crop(self, picture: Picture) -> bool:
        """Whether its shape allows that the picture is already framed as the model's own were."""
        if self.detect:
            return (picture.width, picture.height) == self.size
        return 0.75 < picture.width / picture.height * self.size[1] / self.size[0] < 1 / 0.75


RIVALS = 6  # of the faces in a photo, the most prominent few may be its subject


def face_id(picture: Picture, rank: int = 0) -> str:
    """The same for the same face of the same file, whatever its label and whichever model reads it."""
    return xxhash.xxh3_128_hexdigest(picture.digest.encode(), seed=rank) if rank else picture.digest
