"""Who is known: enrol, list, rename and delete."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response

from eigenfaces.api.inputs import CurrentEngine, Detect, NewLabel, OnePicture
from eigenfaces.api.responses import PNG, png
from eigenfaces.api.routing import DirectRoute
from eigenfaces.core.answers import Enrolment, FacePage, PeoplePage, Person

router = APIRouter(route_class=DirectRoute, tags=["gallery"])

NOTICE = "Eigenfaces-Notice"
STILL_IN_MODEL = (
    "Deleted from the gallery, but the model's own files still hold what it was trained on. "
    "To erase that too, retrain without those pictures: eigenfaces train DATASET --exclude LABEL"
)
DELETED: dict[int | str, dict[str, Any]] = {
    204: {
        "description": "Deleted",
        "headers": {
            NOTICE: {
                "description": "Present when the model was trained on this, and so still holds it.",
                "schema": {"type": "string"},
            }
        },
    }
}

Label = Annotated[str, Query(min_length=1, description="The person's name.")]
LabelInPath = Annotated[str, Path(min_length=1, description="The person's name, percent-encoded.")]
FaceId = Annotated[str, Path(description="An `id` from `/faces`, or a candidate's `face_id`.")]
After = Annotated[str | None, Query(description="`next` from the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most to list on one page.")]


@router.post("/faces", status_code=201)
def enroll(engine: CurrentEngine, picture: OnePicture, label: Label, detect: Detect = True) -> Enrolment:
    """Add the picture's face to the gallery. Sending the same one again changes nothing."""
    return engine.enroll(picture, label, detect)


@router.get("/faces")
def list_faces(
    engine: CurrentEngine,
    label: Annotated[str | None, Query(description="List only this person's faces.")] = None,
    after: After = None,
    limit: Limit = 100,
) -> FacePage:
    """Training faces and enrolled ones alike, a page at a time."""
    return engine.gallery.faces(label, after, limit)


@router.get("/faces/{id}/image", response_class=Response, responses=PNG)
def get_face_image(engine: CurrentEngine, id: FaceId) -> Response:
    """The stored picture of a face."""
    return png(engine.gallery.picture(id))


@router.delete("/faces/{id}", status_code=204, responses=DELETED)
def delete_face(engine: CurrentEngine, id: FaceId) -> Response:
    """Erase one face."""
    return _deleted(engine.gallery.delete_face(id))


@router.get("/people")
def list_people(engine: CurrentEngine, after: After = None, limit: Limit = 100) -> PeoplePage:
    """Everyone in the gallery, a page at a time."""
    return engine.gallery.people(after, limit)


@router.patch("/people/{label:path}")
def rename_person(engine: CurrentEngine, label: LabelInPath, new_label: NewLabel) -> Person:
    """Give a person another name."""
    return engine.gallery.rename(label, new_label)


@router.delete("/people/{label:path}", status_code=204, responses=DELETED)
def delete_person(engine: CurrentEngine, label: LabelInPath) -> Response:
    """Erase a person and all their faces."""
    return _deleted(engine.gallery.delete_person(label))


@router.patch("/people")
def rename_person_by_query(engine: CurrentEngine, label: Label, new_label: NewLabel) -> Person:
    """As `PATCH /people/{label}`, also for the labels `.` and `..`, which clients drop from a path."""
    return rename_person(engine, label, new_label)


@router.delete("/people", status_code=204, responses=DELETED)
def delete_person_by_query(engine: CurrentEngine, label: Label) -> Response:
    """As `DELETE /people/{label}`, also for the labels `.` and `..`, which clients drop from a path."""
    return delete_person(engine, label)


def _deleted(still_in_model: bool) -> Response:
    return Response(status_code=204, headers={NOTICE: STILL_IN_MODEL} if still_in_model else None)
