"""Which pictures of the public data sets are for training, for testing, and strangers."""

import math
import random
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from harness.data import data_set

Albums = dict[str, list[Path]]


@dataclass
class Protocol:
    train: Albums
    test: Albums
    strangers: list[Path] = field(default_factory=list)
    enrolled: Albums = field(default_factory=dict)
    prior: bool = True
    detect: bool = True


def files_of(albums: Albums) -> list[Path]:
    return [file for files in albums.values() for file in files]


def albums_in(name: str, pattern: str = "*") -> Albums:
    people = sorted(folder for folder in data_set(name).iterdir() if folder.is_dir())
    return {person.name: sorted(person.glob(pattern)) for person in people}


def some_of(albums: Albums, part: slice = slice(None), people: list[str] | None = None) -> Albums:
    return {name: albums[name][part] for name in (albums if people is None else people)}


def orl(trained: int, people: int = 40) -> Protocol:
    albums = {f"s{n}": [data_set(f"orl/s{n}") / f"{at}.pgm" for at in range(1, 11)] for n in range(1, 41)}
    known, others = list(albums)[:people], list(albums)[people:]
    train, test = some_of(albums, slice(trained), known), some_of(albums, slice(trained, None), known)
    return Protocol(train, test, files_of(some_of(albums, people=others)), prior=False)


def yale_a_albums() -> Albums:
    albums = defaultdict(list)
    for file in sorted(data_set("yale-a").iterdir()):
        albums[file.stem].append(file)
    return albums


def yale_a() -> Protocol:
    albums = yale_a_albums()
    return Protocol(some_of(albums, slice(4)), some_of(albums, slice(4, None)))


def yale_b() -> Protocol:
    train, test = defaultdict(list), defaultdict(list)
    for file in files_of(albums_in("yale-b", "*A*E*.pgm")):
        angles = re.findall(r"[AE]([+-]\d+)", file.name)
        frontal = math.prod(math.cos(math.radians(int(angle))) for angle in angles) >= math.cos(
            math.radians(12.5)
        )
        (train if frontal else test)[file.parent.name].append(file)
    return Protocol(train, test, detect=False)


def lfw(trained: int = 62, enrolled: int = 0, photos: int = 10, seed: int | None = None) -> Protocol:
    """The first people by name or, with a seed, people drawn at random and 300 of the strangers."""
    train, test, strangers = (
        albums_in("lfw/train"),
        albums_in("lfw/test"),
        sorted(data_set("lfw/strangers").iterdir()),
    )
    people = list(train)
    if seed is not None:
        draw = random.Random(seed)
        draw.shuffle(people)
        strangers = draw.sample(strangers, 300)
        train = {name: draw.sample(files, len(files)) for name, files in train.items()}
    return Protocol(
        some_of(train, slice(photos), people[:trained]),
        some_of(test, people=people[: trained + enrolled]),
        strangers,
        some_of(train, slice(photos), people[trained : trained + enrolled]),
    )


def yale_a_household(size: int, seed: int) -> Protocol:
    draw = random.Random(seed)
    albums = {name: draw.sample(files, len(files)) for name, files in yale_a_albums().items()}
    people = draw.sample(list(albums), len(albums))
    inside, outside = people[:size], people[size:]
    train, test = some_of(albums, slice(5), inside), some_of(albums, slice(5, None), inside)
    return Protocol(train, test, files_of(some_of(albums, people=outside)))
