"""From the arguments of `evaluate` to a plan, and from the plan to results."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_random_state

from pbsc._advice import Argument, Message, warn
from pbsc._inputs import align_with_rows, encode_groups, encode_labels, raised
from pbsc._settings import positive_values, require_positive
from pbsc.evaluation._protocol._diagnostics import MAX_ITEMS
from pbsc.evaluation._protocol._feeds import FeedMaker, ProtocolData
from pbsc.evaluation._protocol._memory import bytes_a_fit, require_room
from pbsc.evaluation._protocol._method_result import MethodResult, usual_settings
from pbsc.evaluation._protocol._methods import build_methods, has_prototypes, is_ours
from pbsc.evaluation._protocol._metrics import metric_names
from pbsc.evaluation._protocol._partitions import Splits, make_partitions
from pbsc.evaluation._protocol._run import Entrant, Outcome, Plan
from pbsc.evaluation._protocol._warnings import Caught, gathered, merged
from pbsc.evaluation._protocol._workers import run_methods


def make_plan(
    data: ProtocolData,
    y: Any,
    methods: Any,
    partitions: Any,
    random_state: Any,
    test_size: float = 0.2,
    folds: int = 10,
    *,
    prototypes: int | str | None = None,
    groups: Any = None,
    metrics: Any = None,
    power: Any = 1,
    scoring: str | None = None,
) -> Plan:
    """Check everything, and only then compare the items."""
    if y is None:
        raise ValueError("y is None. Give a label for each item.")
    if not isinstance(folds, numbers.Integral) or folds < 2:
        advice = " is not valid. Use a whole number from 2 up."
        raise ValueError(Message(Argument("folds", folds), advice))
    positive_values(power, "power")
    target = align_with_rows(y, data.ids, data.n_items, "y")
    estimators, regression = build_methods(methods, is_continuous(target), data.shared.square)
    _pass_to_pbsc(estimators, prototypes, scoring)
    classes, codes = (None, real_targets(target)) if regression else encode_labels(target)
    names, seed = metric_names(metrics, classes), seed_of(random_state)
    groups = encode_groups(groups, data.ids, data.n_items)
    # pandas rows may share an index, which is harmless while nothing is matched by it.
    ids = data.ids if data.ids is not None and len(set(data.ids)) == len(data.ids) else None
    pairs = make_partitions(partitions, test_size, codes, not regression, ids, seed, groups)
    splits = Splits(pairs, codes, classes, groups, seed)
    notes = _leave_out_too_large(estimators, data, splits, were_named=methods is not None)
    with gathered() as caught:
        entrants = _entrants(FeedMaker(data, splits, estimators), splits, power, notes)
    return Plan(entrants, splits, folds, names, notes, _shown({"similarity": caught}))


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

    def keep(name: str, outcomes: list[Outcome]) -> None:
        results[name] = MethodResult._score(outcomes, plan)
        on_result(name, results[name])
        raised[name] = [warning for outcome in outcomes for warning in outcome.warnings]

    run_methods(plan, n_jobs, client, verbose, keep)
    return results, plan.warnings + _shown(raised)


def _shown(raised: dict[str, Caught]) -> list[str]:
    distinct = merged(raised)
    for category, text in distinct:
        warn(text, category)
    return [str(text) for _, text in distinct]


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
        as_given = target.astype(object)  # so that an error quotes 'a', and not np.str_('a')
        return check_array(as_given.astype(np.float64), ensure_2d=False, input_name="y")
    except (TypeError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"Regression needs a finite number for each item: {cause}") from None


def _pass_to_pbsc(estimators: dict[str, Any], prototypes: Any, scoring: str | None) -> None:
    is_auto = isinstance(prototypes, str) and prototypes == "auto"
    if prototypes is not None and not is_auto:
        require_positive(prototypes, "prototypes", whole=True)
    takers = list(filter(has_prototypes, estimators.values()))
    given = {"prototypes": prototypes, "scoring": scoring}
    for name, value in given.items():
        if value is None:
            continue
        is_default = name == "prototypes" and is_auto  # which asks for nothing until it is needed
        if not takers and not is_default:
            raise ValueError(f"None of these methods takes {name}. Add pbsc-a or pbsc-n.")
        for estimator in takers:
            if not is_default or estimator.prototypes is None:
                estimator.set_params(**{name: value})


def _leave_out_too_large(
    estimators: dict[str, Any], data: ProtocolData, splits: Splits, were_named: bool
) -> list[str]:
    """Drop the default rivals that memory cannot hold, and return a note for each."""
    notes = []
    for name, estimator in list(estimators.items()):
        try:
            require_room(name, estimator, data.seen_by(estimator), splits)
        except MemoryError:
            if were_named or has_prototypes(estimator) or len(estimators) == 1:
                raise
            del estimators[name]
            notes.append(
                f"{name} is left out: it needs a dense matrix, which would not fit in memory."
            )
    return notes


def _entrants(maker: FeedMaker, splits: Splits, power: Any, notes: list[str]) -> dict[str, Entrant]:
    """Give each method its feed and its power, and add to `notes` where it lacks a choice."""
    entrants = {}
    for name, estimator in maker.estimators.items():
        has_own = is_ours(estimator) and not np.array_equal(estimator.power, 1)
        feed, left = maker.feed(name, estimator.power if has_own else power)
        powers = positive_values(left, "power")
        if not is_ours(estimator) and powers != [1]:
            is_distance = [values.label for values in feed.candidates(0)] == ["distance"]
            if powers is None or is_distance:
                notes.append(f"{name} gets the values as they are, without the others' power.")
                left = 1
        size = bytes_a_fit(estimator, maker.views[name], splits)
        entrants[name] = Entrant(estimator, feed, left, size)
    notes.extend(maker.notes())
    # The feeds stand in for the estimators' own measures, which might not pickle.
    for estimator in filter(is_ours, maker.estimators.values()):
        estimator.set_params(similarity="precomputed")
    return entrants


def sample_to_draw(plan: Plan, results: dict[str, MethodResult]) -> tuple[str, Any, Any] | None:
    """Return a block to draw, of the similarity that the best method chose most often."""
    for name in sorted(results, key=lambda name: results[name].mean):
        chosen = [
            {"similarity": found.get("similarity"), "power": found.get("power", 1)}
            for found in results[name].settings
        ]
        usual = usual_settings(chosen)
        label, power = usual.values()
        for values in plan.entrants[name].feed.candidates(chosen.index(usual)):
            if values.label == label != "features":
                rows = values.sample(plan.splits.trained, MAX_ITEMS)
                block = values.block(rows, rows)
                if label == "distance":
                    label, block = "1 - d / max(d)", 1 - block / (block.max() or 1)
                if power != 1:
                    label = (
                        f"{'' if label == 'precomputed' else f'{label} and '}the power {power:g}"
                    )
                return label, raised(block, power), plan.splits.labels(rows)
    return None
