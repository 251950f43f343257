"""From the arguments of `evaluate` to a plan, and from the plan to results."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_random_state

from pbsc._advice import warn
from pbsc._learning import align_with_rows, encode_labels
from pbsc._settings import require_positive
from pbsc._types import Indices
from pbsc.evaluation._protocol._diagnostics import MAX_ITEMS, some_of
from pbsc.evaluation._protocol._feeds import ProtocolData
from pbsc.evaluation._protocol._methods import build_methods, is_ours
from pbsc.evaluation._protocol._partitions import make_partitions
from pbsc.evaluation._protocol._results import MethodResult, usual_settings
from pbsc.evaluation._protocol._run import Plan
from pbsc.evaluation._protocol._warnings import Caught, merged
from pbsc.evaluation._protocol._workers import outcomes_by_method


def make_plan(
    data: ProtocolData,
    y: Any,
    methods: Any,
    partitions: Any,
    random_state: Any,
    test_size: float = 0.2,
    folds: int = 10,
    prototypes: int | None = None,
) -> Plan:
    """Check everything, and only then compare the items."""
    if y is None:
        raise ValueError("y is None. Give a label for each item.")
    if not isinstance(folds, numbers.Integral) or folds < 2:
        raise ValueError(f"folds={folds!r} is not valid. Use a whole number from 2 up.")
    target = align_with_rows(y, data.ids, data.n_items, "y")
    estimators, regression = build_methods(methods, is_continuous(target), data.similarity)
    if prototypes is not None:
        _set_prototypes(estimators, prototypes)
    classes, codes = (None, real_targets(target)) if regression else encode_labels(target)
    seed = seed_of(random_state)
    # pandas rows may share an index, which is harmless while nothing is matched by it.
    unique = data.ids is not None and len(set(data.ids)) == len(data.ids)
    ids = data.ids if unique else None
    pairs = make_partitions(partitions, test_size, codes, not regression, ids, seed)
    feeds = data.feeds(estimators, _trained(pairs))
    # The feeds stand in for the estimators' own measures, which might not pickle.
    for estimator in filter(is_ours, estimators.values()):
        estimator.set_params(similarity="precomputed")
    return Plan(estimators, feeds, codes, classes, pairs, folds, seed)


def run_plan(
    plan: Plan,
    n_jobs: int | None,
    client: Any,
    verbose: int,
    on_result: Callable[[str, MethodResult], None] = lambda *_: None,
) -> tuple[dict[str, MethodResult], list[str]]:
    """Return each method's result, and the warnings, having shown each of those once."""
    results: dict[str, MethodResult] = {}
    raised: dict[str, Caught] = {}
    for name, outcomes in outcomes_by_method(plan, n_jobs, client, verbose):
        results[name] = MethodResult._score(outcomes, plan)
        on_result(name, results[name])
        raised[name] = [warning for outcome in outcomes for warning in outcome.warnings]
    distinct = merged(raised)
    for category, text in distinct:
        warn(text, category)
    return results, [text for _, text in distinct]


def seed_of(random_state: Any) -> int:
    if not isinstance(random_state, numbers.Integral):
        return int(check_random_state(random_state).randint(2**31 - 1))
    if not 0 <= int(random_state) < 2**32:
        raise ValueError(f"The seed {random_state} is not valid. Use one from 0 to 2**32 - 1.")
    return int(random_state)


def is_continuous(target: Any) -> bool:
    return target.dtype.kind == "f" and bool((target[np.isfinite(target)] % 1).any())


def real_targets(target: Any) -> Any:
    try:
        return check_array(target.astype(np.float64), ensure_2d=False, input_name="y")
    except (TypeError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"Regression needs a finite number for each item: {cause}") from None


def _set_prototypes(estimators: dict[str, Any], prototypes: int) -> None:
    require_positive(prototypes, "prototypes", whole=True)
    takers = [e for e in estimators.values() if "prototypes" in e.get_params()]
    if not takers:
        raise ValueError("None of these methods takes prototypes. Add pbsc-a or pbsc-n.")
    for estimator in takers:
        estimator.set_params(prototypes=prototypes)


def _trained(partitions: list[Any]) -> Indices:
    return np.unique(np.concatenate([train for train, _ in partitions]))


def sample_to_draw(plan: Plan, results: dict[str, MethodResult]) -> tuple[str, Any, Any] | None:
    """Return a block to draw, of the similarity that the best method chose most often."""
    for name in sorted(results, key=lambda name: results[name].mean):
        chosen = [{"similarity": found.get("similarity")} for found in results[name].settings]
        label = usual_settings(chosen)["similarity"]
        for table in plan.feeds[name].tables:
            if table.label == label and table.column_of is not None:
                rows = some_of(_trained(plan.partitions), MAX_ITEMS)
                block = table.block(rows, rows)
                if label == "distance":
                    label, block = "1 - d / max(d)", 1 - block / (block.max() or 1)
                return label, block, plan.labels(rows)
    return None
