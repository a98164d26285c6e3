"""Setting the threshold for "unknown" from the training data alone."""

from dataclasses import replace

import numpy as np

from eigenfaces.core.answers import Expectation
from eigenfaces.core.metric import cohesion
from eigenfaces.core.neighbours import distances
from eigenfaces.core.thresholds import (
    AVERAGING,
    STUDIO_COHESION,
    Calibration,
    deviations,
    household,
    likeness,
)
from eigenfaces.model.matchers import Matcher
from eigenfaces.training.learners import CROWD, FEW, Learner, TextureLearner
from eigenfaces.training.trials import Trial, hits

_UNCENTRED_LEVEL = 0.943  # the likeness of strangers' textures when no mean face has been taken from them
_CHECKED_RATES = (0.05, 0.02, 0.01)


def calibrate(learner: Learner, matcher: Matcher, trials: list[Trial]) -> tuple[Calibration, str]:
    """The calibration, and a sentence on what it rests on."""
    people = len(np.unique(learner.owners))
    few = f"{'One person is' if people == 1 else f'{people} people are'} too few to leave out as strangers"
    if isinstance(learner, TextureLearner) and learner.prior and people < CROWD:
        alike = learner.cohesion()
        calibration = Calibration(
            "cosine", *household(alike or STUDIO_COHESION), cohesion=alike or STUDIO_COHESION
        )
        if alike is None:
            return calibration, (
                f"{few}, and nobody has two pictures, so the threshold errs towards 'unknown'. "
                "Add a few more pictures of each person."
            )
        return calibration, f"{few}, so the threshold comes from how alike each person's own pictures are."
    if people < FEW or not trials:
        return _cautious(learner, matcher), (
            f"{few}, so the threshold errs towards 'unknown'. "
            "The texture matcher, without --no-prior, names more in a small household."
        )
    count = sum(len(trial.strangers) for trial in trials)
    return _measured(trials, matcher, people), (
        f"The threshold was measured on {count:,} faces of people left out of the fit."
    )


def expectation(trials: list[Trial], calibration: Calibration, rate: float) -> Expectation:
    """How the threshold did in the trials."""
    right = hits(trials)
    named = [ok for trial in trials for ok in trial.lineup.accepts(trial.known, calibration, rate)]
    fooled = [ok for trial in trials for ok in trial.lineup.accepts(trial.strangers, calibration, rate)]
    contested = hits([trial for trial in trials if len(trial.lineup.people) > 1])  # one is always nearest
    return Expectation(
        float(contested.mean()) if len(contested) else None,
        float(np.mean(right * named)) if len(right) else None,
        float(np.mean(fooled)) if len(fooled) * rate >= 0.5 else None,
    )


def _measured(trials: list[Trial], matcher: Matcher, people: int) -> Calibration:
    """From the likeness of people left out to the people left in."""
    geometry, trials = matcher.geometry, [trial for trial in trials if trial.strangers]
    scores = [
        likeness(np.array([answer.to_people for answer in trial.strangers]), trial.lineup.lengths, geometry)
        for trial in trials
    ]
    level = float(np.concatenate(scores, axis=None).mean())
    offsets = [
        (own - level) / trial.lineup.lengths**AVERAGING for own, trial in zip(scores, trials, strict=True)
    ]
    spread = float(np.concatenate(offsets, axis=None).std()) + 1e-6
    alike = None
    if geometry == "cosine":
        cohesions = [cohesion(trial.stranger_vectors, trial.stranger_owners) for trial in trials]
        alike = float(np.mean([value for value in cohesions if value is not None] or STUDIO_COHESION))
    plain = Calibration(geometry, level, spread, 0.0 if alike else 0.5 * spread, 1.0, alike)
    # Few people may by chance include no look-alikes. This is what simulated galleries of that size need.
    least = 1 + 3 / min(people, 40)
    return replace(plain, stretch=max(least, _stretch(trials, plain) * (1 + 1 / people)))


def _stretch(trials: list[Trial], plain: Calibration) -> float:
    """The factor at which the asked share of the left-out faces gets a name, averaged over a few rates."""
    standings, sizes = [], []
    for trial in trials:
        for answer in trial.strangers:
            suspect, cohort = trial.lineup.case(answer)
            level, spread = plain.strangers(cohort.distances, cohort.lengths)
            best = likeness(answer.distance, suspect.length, plain.geometry)
            standings.append((best - level) / (spread * suspect.length**AVERAGING))
            sizes.append(len(trial.lineup.people))
    size = round(np.mean(sizes))
    return float(
        np.mean([np.quantile(standings, 1 - rate) / deviations(rate, size) for rate in _CHECKED_RATES])
    )


def _cautious(learner: Learner, matcher: Matcher) -> Calibration:
    """With nothing known of strangers, a face must be nearer to a known one than those are to each other."""
    if isinstance(learner, TextureLearner):
        level = max(_UNCENTRED_LEVEL, (learner.cohesion() or 0) - 0.01)
        return Calibration("cosine", level, (1 - level) / 6)
    vectors = matcher.transform(learner.features)
    gaps = distances(vectors, vectors, matcher.geometry)
    np.fill_diagonal(gaps, np.inf)
    spread = 0.15 + 2 / max(vectors.shape[1], 1)  # in few dimensions, a stranger lands near by chance
    return Calibration("euclidean", -float(np.log(np.median(gaps.min(axis=1)) + 1e-6)), spread, spread)
