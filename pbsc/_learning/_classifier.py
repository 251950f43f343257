"""The base of the classifiers: classes, probabilities, prediction sets and familiarity."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pbsc._advice import Argument, Message, Phrase, warn
from pbsc._inputs import (
    Copies,
    Reference,
    Source,
    TrainingData,
    align_with_rows,
    axis_ids,
    checked_weights,
    encode_labels,
    owners_by_id,
    owners_by_value,
    row_blocks,
    weigh_classes,
)
from pbsc._learning._answers import Answers, blank_rows
from pbsc._learning._base import SimilarityEstimator, Tuned, in_row_order
from pbsc._learning._calibration import fit_slope, is_useless, probabilities, warn_of_no_use
from pbsc._learning._decision import SCORINGS, adjusted, tune_decision
from pbsc._learning._known_items import (
    KnownItems,
    largest_similarities,
    log_probabilities,
    signs_of_familiarity,
)
from pbsc._learning._multiclass import winners
from pbsc._learning._task import Task, make_task
from pbsc._resources import single_threaded_blas
from pbsc._settings import require_choice
from pbsc._types import Floats, Indices

_MOST_KNOWN = 3000  # of tuning's items are ranked, which bounds the work and the file
_HOLD_OUT = Phrase(
    "Call conformalize(X, y) with items that fitting never saw", "Fit with --holdout"
)


class SimilarityClassifier(ClassifierMixin, SimilarityEstimator):
    """A classifier that learns from its held-out scores how far to trust them."""

    _SAVED: ClassVar[tuple[str, ...]] = (
        "classes_",
        "platt_slope_",
        "class_scale_",
        "class_shift_",
        "_known_",
    )

    scoring: str | None = None

    def _make_task(self, data: TrainingData, y: Any, sample_weight: Any) -> Task:
        require_choice(self.scoring, "scoring", SCORINGS)
        n_rows, ids = data.shape[0], data.row_ids
        self.classes_, codes = encode_labels(align_with_rows(y, ids, n_rows, "y"))
        weights = checked_weights(sample_weight, ids, n_rows)
        weights = weigh_classes(getattr(self, "class_weight", None), self.classes_, codes, weights)
        return make_task(data, codes, len(self.classes_), weights, self.cv, self.random_state)

    def _calibrate(self, source: Source, loaded: Any, task: Task, tuned: Tuned) -> None:
        if tuned.scores is None:
            return
        rows, margins = task.held_out if tuned.rows is None else tuned.rows, tuned.scores
        y, weights = task.y[rows], task.weights[rows]
        is_honest = task.is_honest and weights.any()
        if is_honest and self.scoring not in (None, "accuracy"):
            counts = np.bincount(task.y[task.weights > 0], minlength=task.n_classes)
            found = tune_decision(margins, y, weights, counts, str(self.scoring))
            self.class_scale_, self.class_shift_ = found
        self.platt_slope_ = fit_slope(self._adjusted(margins), y, weights)
        if is_honest:
            self._warn_if_useless(margins, y, weights, "held-out")
            kept = np.flatnonzero(weights)
            kept = kept[np.linspace(0, len(kept) - 1, min(len(kept), _MOST_KNOWN)).astype(np.intp)]
            nearest = self._held_out_nearest(source, loaded, task, rows[kept])
            self._known_ = KnownItems.from_tuning(
                signs_of_familiarity(nearest, margins[kept], self._slope()),
                self._conformities(margins[kept], y[kept]),
            )

    def _warn_if_useless(self, margins: Floats, y: Indices, weights: Floats, whose: str) -> None:
        chosen, is_moved = winners(self._adjusted(margins)), hasattr(self, "class_scale_")
        if not is_useless(chosen, y, weights):
            return
        # `scoring` gives up accuracy on purpose, so it must also fail with all classes alike.
        totals = np.bincount(y, weights)
        if is_moved and not is_useless(chosen, y, weights / np.where(totals > 0, totals, 1)[y]):
            return
        remedy = None
        if not is_moved and getattr(self, "class_weight", None) is None:
            can_move = "scoring" in self.get_params(deep=False)
            remedy = Argument(
                *("scoring", "f1_macro") if can_move else ("class_weight", "balanced")
            )
        warn_of_no_use(chosen, y, weights, self.classes_, whose, remedy)

    def _held_out_nearest(self, source: Source, loaded: Any, task: Task, rows: Indices) -> Floats:
        """Return each row's largest similarity to a voter that is not held out with it."""

        def blocks() -> Iterator[tuple[Any, Indices]]:
            for part in row_blocks(len(rows), 1 if source.is_sparse else source.shape[1]):
                yield self._training_block(source, loaded, rows[part]), task.bundles[rows[part]]

        # Reference items may be training items too, and would make their own rows look familiar.
        if task.square:
            owners = task.bundles[self.support_]
        elif (named := owners_by_id(source.row_ids, source.column_ids, task.bundles)) is not None:
            owners = named[self.support_]
        else:
            owners = owners_by_value(blocks(), len(self.support_), source.power)
        return np.concatenate([largest_similarities(K, (own, owners)) for K, own in blocks()])

    def _training_block(self, source: Source, loaded: Any, rows: Indices) -> Any:
        """Return some scored training rows' similarities to `support_`, dense or sparse."""
        return source.stored_block(rows, self.support_)

    def _margins(self, K: Floats) -> Floats:
        """Return the scores that are calibrated, before `scoring` has moved them."""
        return self._decide(K)

    def _adjusted(self, margins: Floats) -> Floats:
        if not hasattr(self, "class_scale_"):
            return margins
        return adjusted(margins, self.class_scale_, self.class_shift_)

    def _probabilities(self, K: Floats) -> Floats:
        return probabilities(self._decide(K), self.platt_slope_)

    def decision_function(self, X: Any) -> Floats:
        """Return a score a class, or for two classes one score, positive for `classes_[1]`."""
        return self._scores(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class with the highest score for each item."""
        chosen = winners(self._classify(self._decide, X))
        return self.classes_[chosen]

    def predict_proba(self, X: Any) -> Floats:
        """Return a probability for each class in `classes_`. The largest is `predict`'s class."""
        return self._classify(self._probabilities, X)

    def predict_set(self, X: Any, alpha: float = 0.1) -> NDArray[np.bool_]:
        """Return for each item a set of classes that holds the true one with probability 1 - alpha.

        The probability is over items drawn like the training items, not for each class. It is
        approximate after `fit`, and guaranteed after `conformalize`. A set always holds the
        predicted class.

        Parameters
        ----------
        X : as for `predict`
        alpha : float, default=0.1
            The share of items whose set may miss their class.

        Returns
        -------
        array of bool, of shape (items, classes)
            The columns are those of `classes_`.
        """
        self._known_items().check_alpha(alpha)
        return self._classify(lambda K: self._sets(K, alpha), X)

    def familiarity(self, X: Any) -> Floats:
        """Return for each item a p-value that is near 0 if it is unlike the training items.

        It is (1 + the known items that look at most as familiar) / (n + 1). So a share p of the
        items drawn like the training items fall under p: about that after `fit`, and at most that
        after `conformalize`.
        """
        known = self._known_items()
        return self._map_blocks(lambda K: known.familiarity(self._signs(K)), X)

    def conformalize(self, X: Any, y: Any) -> Self:
        """Rank new items among these, which makes `predict_set` and `familiarity` exact.

        The model's predictions do not change. The guarantee is for new items that are drawn as
        these were, independently: items that come in related groups can break it.

        Parameters
        ----------
        X : as for `predict`
            Items that fitting and tuning never saw.
        y : array of labels
        """
        with single_threaded_blas():
            parts = [(self._signs(K), self._margins(K)) for K in self._unseen_blocks(X)]
        signs, margins = map(np.concatenate, zip(*parts, strict=True))
        codes = self._class_numbers(X, y, len(signs))
        known = getattr(self, "_known_", None) or KnownItems.unstandardised()
        self._known_ = known.ranking(signs[codes >= 0], self._conformities(margins, codes))
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. Labels are matched by ID, as at `fit`."""
        return super().score(X, *in_row_order(X, y, sample_weight))

    def _classify(self, function: Callable[[Any], Any], X: Any) -> Any:
        blanks = []

        def answer(K: Any) -> Any:
            blanks.append(blank_rows(K))
            return function(K)

        found = self._map_blocks(answer, X)
        if len(blank := np.flatnonzero(np.concatenate(blanks))):
            warn(
                f"{len(blank):,} of the {len(found):,} items have no similarity to any training "
                f"item that votes (the first is at position {blank[0]}). They all get the same "
                "class, which says nothing about them. Set them aside, or use a similarity that "
                "reaches further."
            )
        return found

    def _answers(
        self, X: Any, *, alpha: float | None = None, min_familiarity: float | None = None
    ) -> Answers:
        if alpha is not None:
            self._known_items().check_alpha(alpha)
        if min_familiarity is not None:
            self._known_items().check_floor(min_familiarity)
        found = super()._answers(X, alpha=alpha)
        if found.familiarity is None:
            return found
        floor = min_familiarity or 0
        return dataclasses.replace(
            found,
            strangers=self._known_.surplus(found.familiarity),
            is_refused=(found.familiarity < floor) | (found.is_blank & (floor > 0)),
        )

    def _answer_block(self, K: Any, alpha: float | None) -> Answers:
        scores, known = self._decide(K), getattr(self, "_known_", None)
        return Answers(
            labels=self.classes_[winners(scores)],
            scores=scores,
            is_blank=blank_rows(K),
            probabilities=self._probabilities(K) if hasattr(self, "predict_proba") else None,
            familiarity=None if known is None else known.familiarity(self._signs(K)),
            sets=None if alpha is None else self._sets(K, alpha),
        )

    def _signs(self, K: Any) -> Floats:
        return signs_of_familiarity(largest_similarities(K), self._margins(K), self._slope())

    def _slope(self) -> float:
        return getattr(self, "platt_slope_", 1.0)

    def _log_probabilities(self, margins: Floats) -> Floats:
        return log_probabilities(self._adjusted(margins), self._slope())

    def _conformities(self, margins: Floats, codes: Indices) -> Floats:
        """A class that the model does not know is in no set, and so conforms least."""
        own = self._log_probabilities(margins)[np.arange(len(codes)), codes]
        return np.where(codes >= 0, own, -np.finfo(np.float64).max)

    def _sets(self, K: Any, alpha: float) -> NDArray[np.bool_]:
        sets = self._known_.sets(self._log_probabilities(self._margins(K)), alpha)
        sets[np.arange(len(sets)), winners(self._decide(K))] = True
        return sets

    def _known_items(self) -> KnownItems:
        check_is_fitted(self, "support_")
        if not hasattr(self, "_known_"):
            raise ValueError(
                Message(
                    "This model has no held-out items to rank new ones among: its file is of an "
                    "older format, or its fit held nothing out. ",
                    _HOLD_OUT,
                    ".",
                )
            )
        return self._known_

    def _unseen_blocks(self, X: Any) -> Iterator[Any]:
        """Like `_test_blocks`, for items that must not be training items."""
        blocks, reference = self._test_blocks(X, self._DECIDES_ON_SPARSE), Reference(self)
        if seen := reference.training_ids_among(X):
            raise ValueError(
                f"{len(seen):,} rows of X, such as {min(seen)!r}, are training items. This needs "
                "items that fitting never saw: leave those rows out."
            )
        copies = Copies(len(self.support_), self._lets_all_vote(), self.power_)
        for K in blocks:
            copies.add(K)
            yield K
        if reference.mode != "features":
            copies.refuse_too_many()

    def _lets_all_vote(self) -> bool:
        """Whether every training item is known to be in `support_`."""
        return False

    def _class_numbers(self, X: Any, y: Any, n_rows: int) -> Indices:
        """Return each row's place in `classes_`, or -1 for a class that `fit` never saw."""
        labels = align_with_rows(y, axis_ids(X, "index"), n_rows, "y").tolist()
        known = {label: number for number, label in enumerate(self.classes_.tolist())}
        codes = np.array([known.get(label, -1) for label in labels], dtype=np.intp)
        if (codes < 0).all():
            raise ValueError(
                f"y holds labels such as {labels[0]!r}, but the model's classes are such as "
                f"{next(iter(known))!r}. Pass labels of the same kind as at fit."
            )
        return codes

    def _tuning_error(self) -> float | None:
        table, settings = getattr(self, "cv_results_", {}), self._settings()
        names = [name for name in settings if name in table]
        errors = table.get("error", table.get("loss", ()))
        rows = zip(errors, *(table[name] for name in names), strict=False)
        found = (error for error, *tried in rows if tried == [settings[name] for name in names])
        return None if np.isnan(error := next(found, np.nan)) else error

    def _saved_state(self) -> dict[str, Any]:
        state = super()._saved_state()
        return state | ({"_known_": dict(vars(self._known_))} if "_known_" in state else {})

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        if "_known_" in state:
            self._known_ = KnownItems(**state["_known_"])
