"""Every error that the product raises on purpose. The message names the cause and what to do."""


class EigenfacesError(Exception):
    """The root. `kind` is the stable last part of a problem document's `type`."""

    kind = "error"
    status = 500


class InvalidInputError(EigenfacesError, ValueError):
    """An option, parameter, label or array that cannot be used."""

    kind = "invalid-input"
    status = 422


class PictureError(EigenfacesError):
    """Bytes that are empty, damaged or in no supported format."""

    kind = "bad-picture"
    status = 400


class TooLargeError(EigenfacesError):
    """Input past a stated limit."""

    kind = "too-large"
    status = 413


class NoFaceError(EigenfacesError):
    """A face is needed and the picture shows none."""

    kind = "no-face"
    status = 422


class SeveralFacesError(EigenfacesError):
    """One face is needed and the picture has no clear subject."""

    kind = "several-faces"
    status = 422


class NotFoundError(EigenfacesError):
    """No such person, face or eigenface."""

    kind = "not-found"
    status = 404


class ConflictError(EigenfacesError):
    """The request is sound, but the model or the gallery is in no state to meet it."""

    kind = "conflict"
    status = 409


class DatasetError(EigenfacesError):
    """A data set that cannot be read or learnt from."""

    kind = "bad-dataset"
    status = 422


class ModelError(EigenfacesError):
    """A model that is missing, damaged, too new or cannot be written."""

    kind = "bad-model"
    status = 503


class GalleryError(EigenfacesError):
    """A gallery that is unreachable, locked, damaged, too new or cannot be written."""

    kind = "gallery-unavailable"
    status = 503


class BadRequestError(EigenfacesError):
    """An HTTP request whose body is in no form that the route takes."""

    kind = "bad-request"
    status = 400


class UnauthorizedError(EigenfacesError):
    """The service has a key, and the request has none or another."""

    kind = "unauthorized"
    status = 401


class ForbiddenError(EigenfacesError):
    """A request from another site's page, or for a host name that the service does not go by."""

    kind = "forbidden"
    status = 403


class MethodNotAllowedError(EigenfacesError):
    """A route that exists, asked with another method than its own."""

    kind = "method-not-allowed"
    status = 405


class BodyTimeoutError(EigenfacesError):
    """A request body that took too long to arrive."""

    kind = "body-timeout"
    status = 408


class BusyError(EigenfacesError):
    """The service's queue is full. The same request may succeed a moment later."""

    kind = "busy"
    status = 429


class StoppingError(EigenfacesError):
    """A request that the service gave up in order to stop."""

    kind = "stopping"
    status = 503


class ServeError(EigenfacesError):
    """A service that cannot start: its address is taken or unsafe, or its workers fail."""

    kind = "cannot-serve"


class MissingExtraError(EigenfacesError):
    """A feature whose optional dependencies are not installed."""

    kind = "missing-extra"

    @classmethod
    def of(cls, feature: str, extra: str) -> "MissingExtraError":
        return cls(f"{feature} needs the '{extra}' extra. In the checkout, run: pip install '.[{extra}]'")


# What is wrong with one picture, and need not stop the work on others.
FAULTS_OF_A_PICTURE = (PictureError, TooLargeError, NoFaceError, SeveralFacesError)
