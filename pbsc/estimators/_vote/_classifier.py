"""What a fitted vote can say about itself."""

import copy
import dataclasses
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pbsc._inputs import Source
from pbsc._learning import (
    Selection,
    SimilarityClassifier,
    Task,
    class_margins,
    class_scores,
    winners,
)
from pbsc._resources import single_threaded_blas
from pbsc._settings import require_choice
from pbsc._types import Floats
from pbsc.bounds import Certificate, check_count, check_delta
from pbsc.estimators._vote._certify import (
    KINDS,
    compression_certificate,
    holdout_certificate,
    theorem_certificate,
)
from pbsc.estimators._vote._explanation import Explanation, explain_block
from pbsc.estimators._vote._posterior import Posterior
from pbsc.estimators._vote._record import FitRecord


class VoteClassifier(SimilarityClassifier):
    """A classifier whose scores are `coef_` times similarities, plus `intercept_`."""

    _SAVED: ClassVar[tuple[str, ...]] = (
        "coef_",
        "intercept_",
        "multiclass_",
        "q_",
        "objective_",
        "gap_",
        "n_iter_",
        "_record_",
    )
    _DECIDES_ON_SPARSE = True
    _ABILITIES: ClassVar[frozenset[str]] = frozenset({"folds", "explain", "certificate"})

    coef_: Floats
    intercept_: Floats
    multiclass_: str
    _record_: FitRecord

    def certificate(
        self,
        kind: str,
        delta: float = 0.05,
        *,
        X: Any = None,
        y: Any = None,
        C1: float | None = None,
    ) -> Certificate:
        """Return a bound on the error rate that holds with probability 1 - delta.

        Delta is shared among the choices that `fit` made from the data. Choices made outside
        `fit`, as by `GridSearchCV` or by quoting the lowest of several certificates, are the
        caller's to pay for: divide delta by their number.

        Parameters
        ----------
        kind : {"holdout", "compression", "theorem1", "theorem5"}
            "holdout" counts errors on X and y, and suits every model. "compression" is for
            `SparsePBSC`. The paper's Theorem 1 is for `PBSCA` and `PBSCN`, and its Theorem 5 for
            `PBSCA`; at a useful q both are vacuous.
        delta : float, default=0.05
        X, y : for "holdout"
            Items that fitting and tuning never saw, as for `predict`, and their labels. Passing
            the training set is noticed only through IDs, or if equal items have the similarity 1.
        C1 : float, for "theorem1"
            The theorem's constant, fixed beforehand. By default the best of 16 values is paid for.

        Raises
        ------
        ValueError
            If an assumption of this bound fails. The message says which certificate holds.
        """
        check_is_fitted(self, "support_")
        require_choice(kind, "kind", KINDS)
        delta = check_delta(delta)
        if C1 is not None and kind != "theorem1":
            raise ValueError(f'C1 belongs to "theorem1". Leave it out for "{kind}".')
        if kind == "holdout":
            return holdout_certificate(*self._count_errors(X, y), delta, self._record_.grouped)
        if X is not None or y is not None:
            raise ValueError(
                f'"{kind}" rests on the training items, and takes no X or y. Leave them out, or '
                'ask for "holdout".'
            )
        if kind == "compression":
            return compression_certificate(self, delta)
        return theorem_certificate(self, kind, delta, C1)

    def posterior(self) -> Posterior:
        """Return the distribution over weak voters whose mean answer is this model's vote."""
        check_is_fitted(self, "support_")
        return Posterior(copy.copy(self))  # so that a later fit leaves it whole

    def explain(self, X: Any, *, top: int | None = 5) -> list[Explanation]:
        """Return, for each item, the training items that count most for and against its class.

        X is as for `predict`. `top` items are listed on each side, or with None all of them.
        """
        top = None if top is None else check_count(top, "top", 0)
        return [one for K in self._test_blocks(X) for one in explain_block(self, K, top)]

    def _votes(self, K: Floats) -> Floats:
        return K @ self.coef_.T + self.intercept_

    def _margins(self, K: Floats) -> Floats:
        return class_margins(self._votes(K), len(self.classes_), self.multiclass_)

    def _decide(self, K: Floats) -> Floats:
        return self._scores_of(self._votes(K))

    def _scores_of(self, votes: Floats) -> Floats:
        if hasattr(self, "class_scale_"):
            return self._adjusted(class_margins(votes, len(self.classes_), self.multiclass_))
        return class_scores(votes, len(self.classes_), self.multiclass_)

    def _note_choices(self, selection: Selection, source: Source, task: Task) -> None:
        self._record_ = dataclasses.replace(
            self._record_,
            n_similarities=selection.n_choices or 1,
            fitted_measure=selection.n_choices is None or source.is_learnt,
            voter_classes=task.y[self.support_] if task.square else None,
            grouped=task.has_relatives,
        )

    def _voter_labels(self) -> list[Any] | None:
        codes = self._record_.voter_classes
        return None if codes is None else self.classes_[codes].tolist()

    def _saved_state(self) -> dict[str, Any]:
        return super()._saved_state() | {"_record_": dict(vars(self._record_))}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state | {"_record_": FitRecord(**state["_record_"])})

    def _count_errors(self, X: Any, y: Any) -> tuple[int, int]:
        if X is None or y is None:
            raise ValueError(
                'The "holdout" certificate needs items that fitting never saw: pass X= and y=.'
            )
        with single_threaded_blas():
            chosen = np.concatenate([winners(self._decide(K)) for K in self._unseen_blocks(X)])
        return int(np.sum(chosen != self._class_numbers(X, y, len(chosen)))), len(chosen)

    def _lets_all_vote(self) -> bool:
        return len(self.support_) == self._record_.n_items
