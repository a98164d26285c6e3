"""Setting the threshold for "unknown" from the training data alone."""

import numpy as np

from eigenfaces.core.answers import Expectation
from eigenfaces.core.thresholds import Calibration
from eigenfaces.training.learners import Learner
from eigenfaces.training.trials import Trial, hits


def calibrate(learner: Learner, trials: list[Trial]) -> tuple[Calibration, Expectation, list[str]]:
    logs = [np.log(trial.strangers + 1e-9).ravel() for trial in trials if trial.strangers.size]
    right = hits(trials)
    expected = Expectation(float(right.mean()) if len(right) else None, None, None)
    if not logs:
        return Calibration(-0.2, 0.1), expected, []
    return Calibration(float(np.concatenate(logs).mean()), float(np.concatenate(logs).std())), expected, []
