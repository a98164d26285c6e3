"""Accuracy with default settings, over HTTP, at the product's own thresholds, beside OpenCV's recognisers.

A face that is not found is a miss. Run as: scripts/benchmark accuracy [ROW ...]
"""

import argparse
import csv
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from harness import protocols
from harness.data import data_set
from harness.processes import product_server
from harness.protocols import Albums, Protocol, files_of
from harness.table import print_heading, print_row

from eigenfaces.client import Client
from eigenfaces.core.answers import IdentifiedFace
from eigenfaces.datasets.find import find_pictures
from eigenfaces.errors import NoFaceError, SeveralFacesError
from eigenfaces.imaging.decode import open_picture
from eigenfaces.training.fit import train
from eigenfaces.training.options import TrainingOptions

SETS = {
    "orl 5/5": lambda: protocols.orl(5),
    "orl 1/9": lambda: protocols.orl(1),
    "orl strangers": lambda: protocols.orl(5, people=30),
    "yale-a": protocols.yale_a,
    "yale-b": protocols.yale_b,
    "lfw": protocols.lfw,
    "lfw, 20 trained and 42 enrolled": lambda: protocols.lfw(20, 42),
}
HOUSEHOLDS = {
    **{f"lfw household of {n}": lambda seed, n=n: protocols.lfw(n, 0, 5, seed) for n in (1, 3, 12)},
    "lfw household of 1 grown to 30": lambda seed: protocols.lfw(1, 29, 5, seed),
    **{f"yale-a household of {n}": lambda seed, n=n: protocols.yale_a_household(n, seed) for n in (1, 3, 12)},
}


def labelled(albums: Albums) -> list[tuple[str, Path]]:
    return [(label, file) for label, files in albums.items() for file in files]


@contextmanager
def serving(protocol: Protocol) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as scratch:
        photos, model = Path(scratch, "photos"), Path(scratch, "model")
        for label, file in labelled(protocol.train):
            (photos / label).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, photos / label / file.name)
        train(find_pictures(photos), model, TrainingOptions(prior=protocol.prior))
        with product_server(model) as server, Client(server.url, timeout=600) as client:
            for label, file in labelled(protocol.enrolled):
                try:
                    client.enroll(file, label)
                except (NoFaceError, SeveralFacesError):
                    continue  # as a user would: the person has other photos
            yield client


def faces_in(client: Client, files: list[Path], detect: bool = True) -> list[list[IdentifiedFace]]:
    batches = (client.identify_batch(files[at : at + 100], detect=detect) for at in range(0, len(files), 100))
    return [answer.faces for batch in batches for answer in batch]


def outcomes(client: Client, protocol: Protocol) -> tuple[list[bool], list[bool], list[bool]]:
    """For each test picture, whether it was rank-1 and whether named; for each stranger, whether named."""
    found = faces_in(client, files_of(protocol.test), protocol.detect)
    tests = [
        (label, faces[0] if faces else None)
        for (label, _), faces in zip(labelled(protocol.test), found, strict=True)
    ]
    return (
        [face is not None and face.candidates[0].label == label for label, face in tests],
        [face is not None and face.label == label for label, face in tests],
        [faces[0].label is not None for faces in faces_in(client, protocol.strangers) if faces],
    )


def shares(*columns: list[bool]) -> list[str]:
    return [f"{np.mean(column):.1%} of {len(column):,}" if column else "" for column in columns]


def peers(client: Client, protocol: Protocol) -> list[str]:
    from peers.recognisers import RECOGNISERS, peer_figures

    def crop(file: Path) -> np.ndarray:
        return open_picture(client.crop(file, detect=protocol.detect)).pixels()

    known, test = (
        [(label, crop(file)) for label, file in labelled(albums)]
        for albums in (protocol.train, protocol.test)
    )
    strangers = [crop(file) for file in protocol.strangers]
    return [peer_figures(name, known, test, strangers) for name in RECOGNISERS]


def print_detection(client: Client) -> None:
    folder = data_set("group-photos")
    with (folder / "boxes.csv").open() as file:
        marks = list(csv.DictReader(file))
    names = sorted({mark["file"] for mark in marks})
    found = false = 0
    for name, faces in zip(names, faces_in(client, [folder / name for name in names]), strict=True):
        edges = [
            [float(mark[side]) for side in ("left", "top", "right", "bottom")]
            for mark in marks
            if mark["file"] == name
        ]
        x, y = np.reshape(edges, (-1, 2, 2)).mean(axis=1).T
        boxes = [face.box for face in faces]
        holds = np.array(
            [(b.left <= x) & (x <= b.left + b.width) & (b.top <= y) & (y <= b.top + b.height) for b in boxes]
        )
        found += holds.any(axis=0).sum()
        false += sum(not row.any() for row in holds)
    things = [bool(faces) for faces in faces_in(client, sorted(data_set("non-faces").iterdir()))]
    print_heading("Detection", "Data", "Result")
    print_row(
        "group-photos",
        f"{found / len(marks):.1%} of {len(marks)} faces found; {false} false boxes in {len(names)} photos",
    )
    print_row("non-faces", f"a face in {sum(things)} of {len(things)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="only the rows that start so, or 'detection'")
    parser.add_argument("--households", type=int, default=8, help="drawn for each household row")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    wanted = tuple(arguments.rows) or ""

    print_heading("Recognition", "Data", "Rank-1", "Named", "Strangers named", "Eigen", "Fisher", "LBPH")
    for name, make in SETS.items():
        if name.startswith(wanted):
            with serving(protocol := make()) as client:
                compared = [""] * 3 if arguments.no_peers or protocol.enrolled else peers(client, protocol)
                print_row(name, *shares(*outcomes(client, protocol)), *compared)
    for name, draw in HOUSEHOLDS.items():
        if name.startswith(wanted):
            totals = [], [], []
            for protocol in map(draw, range(arguments.households)):
                with serving(protocol) as client:
                    for total, more in zip(totals, outcomes(client, protocol), strict=True):
                        total += more
            print_row(name, *shares(*totals), "", "", "")
    if "detection".startswith(wanted):
        with serving(protocols.lfw()) as client:
            print_detection(client)


if __name__ == "__main__":
    main()
