"""What every learner shares: base classes, folds, scoring, classes and calibration."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc._learning._answers import Answers, Summary, Voter
    from pbsc._learning._base import SimilarityEstimator, Tuned
    from pbsc._learning._bundles import linked_groups
    from pbsc._learning._calibration import fit_slope, probabilities, vote_probabilities
    from pbsc._learning._classifier import SimilarityClassifier
    from pbsc._learning._closed_form import (
        STRENGTHS,
        TIE,
        ClosedForm,
        HeldOutLoss,
        best_strength,
        closed_form,
        nearest,
        scored_rows,
        within,
    )
    from pbsc._learning._fold_loop import FoldScores, score_folds
    from pbsc._learning._folds import Fold, held_out, make_folds
    from pbsc._learning._multiclass import (
        ProblemGroup,
        class_margins,
        class_scores,
        problem_groups,
        winners,
    )
    from pbsc._learning._problems import problem_signs
    from pbsc._learning._regressor import SimilarityRegressor
    from pbsc._learning._sample import sample_rows
    from pbsc._learning._selection import POWERS, Selection, select
    from pbsc._learning._sparse_ridge import fewer_classes, sparse_closed_form, sparse_folds
    from pbsc._learning._task import Task, make_task

__getattr__ = import_on_use(__name__)
