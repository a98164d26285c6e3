"""Every route, described once. `Client` and `AsyncClient` have a method for each function here."""

from base64 import b64decode
from collections.abc import Iterable
from math import isfinite
from urllib.parse import quote

from eigenfaces.client.batches import ask_in_batches
from eigenfaces.client.exchange import Exchange, Request, ask
from eigenfaces.client.replies import answer_of, fields_of
from eigenfaces.client.uploads import Picture, picture_bytes
from eigenfaces.core import answers
from eigenfaces.errors import EigenfacesError, InvalidInputError, NotFoundError

_LARGEST_PAGE = 1000
_NOTICE = "Eigenfaces-Notice"


def _post(path: str, image: Picture, **query: object) -> Request:
    return Request("POST", path, query, content=picture_bytes(image))


def identify(
    image: Picture,
    top: int = 3,
    neighbors: int = 1,
    detect: bool = True,
    false_accept_rate: float | None = None,
) -> Exchange[answers.Identification]:
    """Every face in the picture, with its label or None for a stranger."""
    query = {"top": top, "neighbors": neighbors, "detect": detect, "false_accept_rate": false_accept_rate}
    return ask(answers.Identification, _post("/identify", image, **query))


def identify_batch(
    images: Iterable[Picture],
    top: int = 3,
    neighbors: int = 1,
    detect: bool = True,
    false_accept_rate: float | None = None,
) -> Exchange[list[answers.Identification | EigenfacesError]]:
    """`identify` for any number of pictures, in order. A bad picture's error stands in its place."""
    query = {"top": top, "neighbors": neighbors, "detect": detect, "false_accept_rate": false_accept_rate}
    return ask_in_batches(answers.Identification, "/identify/batch", query, images)


def verify(
    image: Picture,
    label: str | None = None,
    other: "Picture | None" = None,
    detect: bool = True,
    false_accept_rate: float | None = None,
) -> Exchange[answers.Verification]:
    """Whether the picture shows the known person `label`, or the same person as the picture `other`."""
    pictures = {"image": image} if other is None else {"image": image, "other": other}
    files = [(name, (name, picture_bytes(picture))) for name, picture in pictures.items()]
    query = {"label": label, "detect": detect, "false_accept_rate": false_accept_rate}
    return ask(answers.Verification, Request("POST", "/verify", query, files=files))


def detect(image: Picture, detect: bool = True) -> Exchange[answers.Detection]:
    """The box of every face, the most prominent first."""
    return ask(answers.Detection, _post("/detect", image, detect=detect))


def crop(image: Picture, detect: bool = True) -> Exchange[bytes]:
    """The face as the model sees it, as a PNG."""
    return (yield _post("/crop", image, detect=detect)).content


def is_face(image: Picture, detect: bool = True) -> Exchange[answers.FaceVerdict]:
    """The face check."""
    return ask(answers.FaceVerdict, _post("/is-face", image, detect=detect))


def project(image: Picture, k: int | None = None, detect: bool = True) -> Exchange[answers.Projection]:
    """The face's first `k` coefficients, or all of them."""
    return ask(answers.Projection, _post("/project", image, k=k, detect=detect))


def project_batch(
    images: Iterable[Picture], k: int | None = None, detect: bool = True
) -> Exchange[list[answers.Projection | EigenfacesError]]:
    """`project` for any number of pictures, in order. A bad picture's error stands in its place."""
    return ask_in_batches(answers.Projection, "/project/batch", {"k": k, "detect": detect}, images)


def reconstruct(image: Picture, k: int = 25, detect: bool = True) -> Exchange[answers.Reconstruction]:
    """The face rebuilt from `k` eigenfaces. The answer's `image` is a PNG."""
    return _reconstruction(_post("/reconstruct", image, k=k, detect=detect))


def reconstruct_coefficients(
    coefficients: Iterable[float], k: int | None = None
) -> Exchange[answers.Reconstruction]:
    """The face that has these coefficients."""
    numbers = [float(each) for each in coefficients]
    if not all(map(isfinite, numbers)):  # JSON cannot carry them
        raise InvalidInputError("Coefficients must be finite numbers, but some are NaN or infinite.")
    return _reconstruction(Request("POST", "/reconstruct", {"k": k}, json={"coefficients": numbers}))


def _reconstruction(request: Request) -> Exchange[answers.Reconstruction]:
    answer = answer_of(answers.Reconstruction, fields_of((yield request)))
    answer.image = b64decode(answer.image)
    return answer


def enroll(image: Picture, label: str, detect: bool = True) -> Exchange[answers.Enrolment]:
    """Adds the picture's face to the gallery."""
    return ask(answers.Enrolment, _post("/faces", image, label=label, detect=detect))


def faces(label: str | None = None, after: str | None = None, limit: int = 100) -> Exchange[answers.FacePage]:
    """One page of the stored faces, of everyone or of one person."""
    return ask(answers.FacePage, Request("GET", "/faces", {"label": label, "after": after, "limit": limit}))


def all_faces(label: str | None = None) -> Exchange[list[answers.StoredFace]]:
    """Every page of `faces`."""
    page = yield from faces(label, None, _LARGEST_PAGE)
    found = page.faces
    while page.next is not None:
        page = yield from faces(label, page.next, _LARGEST_PAGE)
        found += page.faces
    return found


def face_picture(face_id: str) -> Exchange[bytes]:
    """A stored face as a PNG."""
    return (yield Request("GET", f"{_face_path(face_id)}/image")).content


def delete_face(face_id: str) -> Exchange[str | None]:
    """Erases a face. Returns the service's notice if the model's own files still hold it."""
    notice: str | None = (yield Request("DELETE", _face_path(face_id))).headers.get(_NOTICE)
    return notice


def _face_path(face_id: str) -> str:
    # Decoded on the way, slashes and dots would lead to another route.
    if "/" in face_id or not face_id.strip("."):
        raise NotFoundError(f"No face has the id {face_id!r}.")
    return f"/faces/{quote(face_id)}"


def people(after: str | None = None, limit: int = 100) -> Exchange[answers.PeoplePage]:
    """One page of the known people."""
    return ask(answers.PeoplePage, Request("GET", "/people", {"after": after, "limit": limit}))


def all_people() -> Exchange[list[answers.Person]]:
    """Every page of `people`."""
    page = yield from people(None, _LARGEST_PAGE)
    found = page.people
    while page.next is not None:
        page = yield from people(page.next, _LARGEST_PAGE)
        found += page.people
    return found


def rename(label: str, new_label: str) -> Exchange[answers.Person]:
    """Gives a person another label."""
    # In the query, because no path can carry the labels "." and "..".
    return ask(answers.Person, Request("PATCH", "/people", {"label": label}, json={"label": new_label}))


def delete_person(label: str) -> Exchange[str | None]:
    """Erases a person. Returns the service's notice if the model's own files still hold their faces."""
    notice: str | None = (yield Request("DELETE", "/people", {"label": label})).headers.get(_NOTICE)
    return notice


def info() -> Exchange[answers.ModelInfo]:
    """The model, and the size of the gallery."""
    return ask(answers.ModelInfo, Request("GET", "/model"))


def mean_picture() -> Exchange[bytes]:
    """The mean face as a PNG."""
    return (yield Request("GET", "/model/mean")).content


def eigenface_picture(n: int) -> Exchange[bytes]:
    """The `n`th eigenface, counted from 1, as a PNG."""
    return (yield Request("GET", f"/model/eigenfaces/{n:d}")).content


def health() -> Exchange[None]:
    """Raises unless the service is alive."""
    yield Request("GET", "/health")


def ready() -> Exchange[None]:
    """Raises, with the reason, unless the service is able to answer."""
    yield Request("GET", "/ready")


def metrics() -> Exchange[str]:
    """The metrics in Prometheus's text format."""
    return (yield Request("GET", "/metrics")).text
