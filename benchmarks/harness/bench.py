"""The pictures and models of one run, each made when a row first needs it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import data
from harness.processes import Run, run_product


@dataclass
class Bench:
    folder: Path  # scratch
    seconds: int = 4  # of each load
    batch: int = 1000  # photos

    @cached_property
    def crops(self) -> list[data.Probe]:
        return data.crops()

    @cached_property
    def photos(self) -> list[data.Probe]:
        return data.photos()

    @cached_property
    def large_photos(self) -> list[data.Probe]:
        return data.large_photos()

    @cached_property
    def orl(self) -> Path:
        return data.copy_orl_training(self.folder / "orl")

    @cached_property
    def eigen_model(self) -> Path:
        out = self.folder / "eigen"
        run_product("train", self.orl, "--out", out, "--no-prior", "--matcher", "eigen", "--components", 50)
        return out

    @cached_property
    def crop_model(self) -> Path:
        out = self.folder / "crops"
        run_product("train", self.orl, "--out", out, "--no-prior")  # the prior is made from orl itself
        return out

    @cached_property
    def photo_training(self) -> tuple[Path, Run]:
        out = self.folder / "photos"
        return out, run_product("train", data.data_set("lfw/train"), "--out", out)

    @property
    def photo_model(self) -> Path:
        return self.photo_training[0]
