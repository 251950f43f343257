"""What every learner shares: base classes, folds, scoring, classes and calibration."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc._learning._base import (
        SimilarityClassifier,
        SimilarityEstimator,
        SimilarityRegressor,
        Tuned,
    )
    from pbsc._learning._calibration import fit_slope, probabilities, vote_probabilities
    from pbsc._learning._multiclass import (
        ProblemGroup,
        class_margins,
        class_scores,
        problem_groups,
        winners,
    )
    from pbsc._learning._problems import problem_signs
    from pbsc._learning._task import (
        Fold,
        Task,
        align_with_rows,
        checked_weights,
        encode_labels,
        make_folds,
        weigh_classes,
    )

__getattr__ = import_on_use(__name__)
