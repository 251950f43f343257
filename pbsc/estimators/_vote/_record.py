"""The facts of a fit, on which the posterior and the certificates rest."""

from dataclasses import dataclass

import numpy as np

from pbsc._types import Floats, Indices


@dataclass(frozen=True, kw_only=True, eq=False)
class FitRecord:
    """What happened at `fit`, which a later `set_params` cannot change."""

    learner: str  # "PBSC-A", "PBSC-N" or "SparsePBSC"
    class_counts: Indices
    weighted: bool  # whether the items' weights differed
    n_settings: int  # how many the fit could have ended with
    kl: Floats  # for each problem
    mass: Floats  # v_plus + v_minus: a row a problem, the constant voter first

    # PBSC-A and PBSC-N
    loss: Floats | None = None  # on the training items, for each problem
    prototypes: bool = False
    auto_similarity: bool = False

    # SparsePBSC
    n_picked: int | None = None
    n_kept: int | None = None

    # Filled in for every vote, once the similarity is chosen.
    n_similarities: int = 1  # powers included
    voter_classes: Indices | None = None  # None if the voters are not training items
    grouped: bool = False  # whether some group had several items
    fitted_measure: bool = False  # whether the measure took a statistic from the items

    @property
    def n_items(self) -> int:
        return int(np.sum(self.class_counts))

    @property
    def n_choices(self) -> int:
        return self.n_settings * self.n_similarities
