"""How the service is set up. Each field is also an environment variable, such as EIGENFACES_PORT."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from eigenfaces.core.limits import DEFAULT_LIMITS, Limits
from eigenfaces.errors import InvalidInputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="EIGENFACES_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    model: Path = Path("models/default")
    gallery: str | None = Field(None, repr=False)  # a path or a URL, which may hold a password
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)  # 0 takes any free port
    workers: PositiveInt = 1
    threads: PositiveInt = 1  # in each worker, for each size of picture

    api_key: SecretStr | None = None
    allow_keyless: bool = False  # listen beyond loopback without a key, behind a gateway that checks callers
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()  # besides localhost and IP addresses

    max_queue: PositiveInt = 128  # requests in each of a worker's queues
    max_queue_bytes: PositiveInt = 256 * 2**20  # of request bodies that a worker holds at once
    shutdown_timeout: PositiveInt = 30  # seconds

    json_logs: bool = False
    access_log: bool = True
    samples: bool = False  # offer the bundled sample's test pictures to the playground

    max_bytes: PositiveInt = DEFAULT_LIMITS.max_bytes
    max_pixels: PositiveInt = DEFAULT_LIMITS.max_pixels
    max_faces: PositiveInt = DEFAULT_LIMITS.max_faces
    max_batch: PositiveInt = DEFAULT_LIMITS.max_batch
    max_label_length: PositiveInt = DEFAULT_LIMITS.max_label_length
    body_timeout: float = Field(DEFAULT_LIMITS.body_timeout, gt=0, allow_inf_nan=False)

    @field_validator("gallery", mode="before")
    @classmethod
    def _take_a_path(cls, gallery: object) -> object:
        return str(gallery) if isinstance(gallery, Path) else gallery

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split_on_commas(cls, hosts: str | list[str]) -> list[str]:
        listed = hosts if isinstance(hosts, str) else ",".join(hosts)
        return listed.lower().replace(",", " ").split()

    @field_validator("api_key")
    @classmethod
    def _trim(cls, key: SecretStr | None) -> SecretStr | None:
        # A key read from a secrets file often ends in a newline, which no header can carry.
        if key is None:
            return None
        if not (trimmed := key.get_secret_value().strip()):
            raise ValueError("the key is blank")
        return SecretStr(trimmed)

    @property
    def limits(self) -> Limits:
        names = {limit.name for limit in fields(Limits)} & type(self).model_fields.keys()
        return Limits(**{name: getattr(self, name) for name in names})


def load_settings(**options: Any) -> Settings:
    """Settings from `options`, and from the environment for those that are absent or None."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (
            f"{fault['loc'][0]} (EIGENFACES_{str(fault['loc'][0]).upper()}): {fault['msg']}"
            for fault in error.errors()
        )
        raise InvalidInputError(f"Cannot use the setting {'; '.join(faults)}.") from None
