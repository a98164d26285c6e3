"""What the engine answers. The routes, the command line and the client share these shapes."""

from dataclasses import dataclass


@dataclass(slots=True)
class Box:
    """A rectangle in the upright picture's own pixels."""

    left: int
    top: int
    width: int
    height: int


@dataclass(slots=True)
class Projection:
    """A face's coordinates in the face space. `residual` is the norm of the rest, in 0–255 units."""

    k: int
    coefficients: list[float]
    residual: float
    box: Box | None
    model: str


@dataclass(slots=True)
class Reconstruction:
    """A face rebuilt from `k` eigenfaces, as a PNG. Without an original, `mse` and `psnr` are null."""

    k: int
    image: bytes
    mse: float | None
    psnr: float | None
    explained_variance: float
    box: Box | None
    model: str


@dataclass(slots=True)
class FaceVerdict:
    """`is_face` is `score <= threshold`."""

    is_face: bool
    score: float
    threshold: float
    residual: float
    distance_to_mean: float
    box: Box | None
    model: str


@dataclass(slots=True)
class DetectedFace:
    box: Box


@dataclass(slots=True)
class Detection:
    """Every face found, the most prominent first."""

    faces: list[DetectedFace]
    model: str


@dataclass(slots=True)
class Candidate:
    """A known person, and the stored face of theirs that is nearest. Smaller is closer."""

    label: str
    distance: float
    face_id: str


@dataclass(slots=True)
class IdentifiedFace:
    """`label` is null for a stranger. `distance` and `threshold` are null where none applies."""

    box: Box
    label: str | None
    distance: float | None
    threshold: float | None
    candidates: list[Candidate]


@dataclass(slots=True)
class Identification:
    """Every face found, the most prominent first."""

    faces: list[IdentifiedFace]
    model: str


@dataclass(slots=True)
class Verification:
    """`match` is `distance <= threshold`."""

    match: bool
    distance: float
    threshold: float
    box: Box
    model: str


@dataclass(slots=True)
class Enrolment:
    """`new` is false when this person already had this very face."""

    id: str
    label: str
    new: bool
    box: Box


@dataclass(slots=True)
class StoredFace:
    """`source` is `training` or `enrolled`."""

    id: str
    label: str
    source: str


@dataclass(slots=True)
class FacePage:
    """Pass `next` as `after` for the following page. It is null on the last."""

    faces: list[StoredFace]
    next: str | None


@dataclass(slots=True)
class Person:
    label: str
    faces: int


@dataclass(slots=True)
class PeoplePage:
    """Pass `next` as `after` for the following page. It is null on the last."""

    people: list[Person]
    next: str | None


@dataclass(slots=True)
class Expectation:
    """Shares that training measured on faces left out of the fit; null where the data was too small."""

    rank1: float | None
    named: float | None
    false_accept_rate: float | None


@dataclass(slots=True)
class ModelInfo:
    """`people` and `faces` count the gallery as it is now; `training_faces` is what the fit saw."""

    id: str
    matcher: str
    width: int
    height: int
    channels: int
    components: int
    explained_variance_ratio: list[float]
    eigenvalues: list[float]
    people: int
    faces: int
    training_faces: int
    detect: bool
    classify: bool
    false_accept_rate: float
    expected: Expectation
    format: int
