"""The time to predict with a few voters, and with all of them."""

import numpy as np
from certificates_tables import halves

from pbsc import PBSCA, SparsePBSC

from .harness import figure, table, timed


def section() -> str:
    train, (X, y) = halves("sms-spam")
    rows = []
    for similarity in "compression", "spectrum":
        seconds = {}
        for learner in PBSCA, SparsePBSC:
            model = learner(similarity, n_jobs=-1).fit(*train).set_params(n_jobs=1)
            seconds[learner], answers = timed(lambda model=model: model.predict(X))
            names = f"`{similarity}`" * (learner is PBSCA), f"`{learner.__name__}`"
            times = map(figure, (seconds[learner], seconds[PBSCA] / seconds[learner]))
            rows.append([*names, len(model.support_), *times, f"{np.mean(answers != y):.4f}"])
    return table(("Similarity", "Model", "Voters", "Seconds", "Speed-up", "Test error"), rows)
