"""The household rule's constants, fitted to simulated households and checked on other sets.

    EIGENFACES_DATA=DIR scripts/benchmark calibration

Run it after changing the texture features or the metric, and copy the lines to core/thresholds.py.
"""

from dataclasses import dataclass, replace

import numpy as np
from harness import protocols
from harness.data import data_set
from harness.table import print_heading, print_row

from eigenfaces.core import thresholds
from eigenfaces.core.metric import albums
from eigenfaces.datasets.find import find_pictures
from eigenfaces.datasets.options import DatasetOptions
from eigenfaces.imaging.features import texture_features
from eigenfaces.training.calibrate import calibrate
from eigenfaces.training.faces import Faces, read_faces
from eigenfaces.training.learners import TextureLearner
from eigenfaces.training.lineup import Lineup
from eigenfaces.training.options import TrainingOptions

SIZES, DRAWS, PHOTOS = (1, 3, 12), 12, 5
OPTIONS = TrainingOptions()


@dataclass
class Household:
    size: int
    cohesion: float
    level: float  # of real strangers' likeness to it
    variance: float
    named: float
    strangers_named: float


def households(faces: Faces) -> list[Household]:
    random, features, owners = np.random.default_rng(0), texture_features(faces.pixels[:]), faces.owners()
    people, labels, results = albums(owners), owners.astype(str), []
    for size in np.repeat(SIZES, DRAWS):
        members = random.choice(len(people), size, replace=False)
        rows = np.concatenate([random.permutation(people[member])[:PHOTOS] for member in members])
        learner = TextureLearner(faces.pixels[rows], owners[rows], faces.framing, OPTIONS)
        matcher = learner.fit(np.arange(len(rows)))
        calibration, _ = calibrate(learner, matcher, [])
        vectors = matcher.transform(features)
        lineup = Lineup("cosine", labels[rows].tolist(), vectors[rows])
        answers = lineup.answers(vectors)
        given = lineup.accepts(answers, calibration, OPTIONS.false_accept_rate)
        strange = ~np.isin(owners, members)
        tested = np.setdiff1d(np.flatnonzero(~strange), rows)
        scores = thresholds.likeness(
            np.array([each.to_people for each in answers])[strange], lineup.lengths, "cosine"
        )
        offsets = (scores - calibration.level) / lineup.lengths**thresholds.AVERAGING
        named = [given[row] and answers[row].label == labels[row] for row in tested]
        share = np.mean(named) if named else np.nan
        results.append(
            Household(
                size, calibration.cohesion, scores.mean(), np.mean(offsets**2), share, given[strange].mean()
            )
        )
    return results


def frontal_yale_b() -> Faces:
    dataset = find_pictures(data_set("yale-b"))
    frontal = {file.name for file in protocols.files_of(protocols.yale_b().train)}
    items = [item for item in dataset.items if item.name.rpartition("/")[2] in frontal]
    return read_faces(replace(dataset, items=items), OPTIONS)


def main() -> None:
    yale_a = find_pictures(data_set("yale-a"), DatasetOptions(label_regex=r"^([^.]+)"))
    fitted = {
        "lfw/train": households(read_faces(find_pictures(data_set("lfw/train")), OPTIONS)),
        "yale-a": households(read_faces(yale_a, OPTIONS)),
    }
    # One household's cohesion is noisy and would flatten the lines, so they go through each set's means.
    small = [[(h.cohesion, h.level, h.variance) for h in some if h.size <= 3] for some in fitted.values()]
    cohesion, level, variance = np.mean(small, axis=1).T
    print_heading("Lines in the cohesion (intercept, slope)", "Line", "Fitted", "In use")
    print_row("level", np.polyfit(cohesion, level, 1)[::-1].round(3), thresholds.LEVEL_LINE)
    print_row("spread", np.polyfit(cohesion, variance**0.5, 1)[::-1].round(3), thresholds.SPREAD_LINE)

    portraits = find_pictures(data_set("congress/db"), DatasetOptions(label_regex=r"^(\d+)"))
    checked = {
        "yale-b, frontal light (left out)": households(frontal_yale_b()),
        "congress, one photo each (sets STUDIO_COHESION)": households(read_faces(portraits, OPTIONS)),
    }
    print_heading("With the constants in use", "Data", "People", "Named", "Strangers named")
    for name, some in (fitted | checked).items():
        for size in SIZES:
            named, fooled = np.mean([(h.named, h.strangers_named) for h in some if h.size == size], axis=0)
            print_row(name, size, "" if np.isnan(named) else f"{named:.0%}", f"{fooled:.1%}")


if __name__ == "__main__":
    main()
