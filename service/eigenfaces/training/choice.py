"""Choosing the matcher."""

import math

import numpy as np

from eigenfaces.core.arrays import Indices, Pixels
from eigenfaces.model.framing import Framing
from eigenfaces.training.learners import LEARNERS, Learner
from eigenfaces.training.options import TrainingOptions
from eigenfaces.training.trials import Trial, hits, rehearse


def choose_matcher(
    crops: Pixels, owners: Indices, framing: Framing, options: TrainingOptions
) -> tuple[Learner, list[Trial], list[str]]:
    """The learner, its trials and, if the choice was ours, why."""

    def tried(name: str) -> tuple[Learner, list[Trial]]:
        learner = LEARNERS[name](crops, owners, framing, options)
        # Unlabelled things that are not faces will hardly be identified, and may be very large.
        pointless = not framing.shows_faces and owners.max() + 1 == len(owners)
        return learner, [] if pointless else rehearse(learner)

    if options.matcher != "auto":
        return *tried(options.matcher), []
    texture = tried("texture")
    if owners.max() == 0 or len(hits(texture[1])) < 10:
        lacking = "people" if owners.max() == 0 else "pictures"
        return *texture, [f"Matcher: texture. There are too few {lacking} to compare it with the others."]

    contest = {name: texture if name == "texture" else tried(name) for name in LEARNERS}
    # Texture alone can be fitted to a single face, so it may have sat a trial that the others could not.
    shared = set.intersection(*({trial.fold for trial in trials} for _, trials in contest.values()))
    results = {
        name: hits([trial for trial in trials if trial.fold in shared])
        for name, (_, trials) in contest.items()
    }
    best = max(results, key=lambda name: results[name].sum())
    name = best if _clearly_more(results[best], results["texture"]) else "texture"
    figures = ", ".join(f"{rival} {right.mean():.1%}" for rival, right in results.items())
    verdict = "none is clearly better" if name == "texture" else "that is clearly better than texture"
    return *contest[name], [f"Matcher: {name}. Rank-1 in cross-validation was {figures}; {verdict}."]


def _clearly_more(rival: Indices, texture: Indices) -> bool:
    """By two points, and by two deviations of a sign test on the faces where they disagree."""
    lead = int(rival.sum() - texture.sum())
    return lead > max(2 * math.sqrt(np.sum(rival != texture)), 0.02 * len(rival))
