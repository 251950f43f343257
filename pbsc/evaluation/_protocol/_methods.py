"""The methods that `evaluate` knows by name, and what it needs to know of any estimator."""

import difflib
import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.utils import get_tags

from pbsc._advice import Message, Phrase
from pbsc._inputs import MATRIX_MODES
from pbsc._learning import SimilarityEstimator
from pbsc.estimators import SparsePBSC

Recipe = tuple[str, dict[str, Any]]  # where the class is, and its options

CLASSIFIERS: dict[str, Recipe] = {
    "pbsc-a": ("pbsc:PBSCA", {}),
    "pbsc-n": ("pbsc:PBSCN", {}),
    "sparse-pbsc": ("pbsc:SparsePBSC", {}),
    "svm-features": ("pbsc.baselines:FeatureSVC", {}),
    "svm-features-l1": ("pbsc.baselines:FeatureSVC", {"penalty": "l1"}),
    "svm-features-rbf": ("pbsc.baselines:FeatureSVC", {"kernel": "rbf"}),
    "svm-features-cs": ("pbsc.baselines:FeatureSVC", {"multiclass": "crammer_singer"}),
    "svm": ("pbsc.baselines:SimilaritySVC", {}),
    "svm-ovo": ("pbsc.baselines:SimilaritySVC", {"multiclass": "ovo"}),
    "svm-hard": ("pbsc.baselines:SimilaritySVC", {"C": float("inf")}),
    **{
        f"svm-{repair}": ("pbsc.baselines:SimilaritySVC", {"repair": repair})
        for repair in ("clip", "flip", "shift", "square", "krein")
    },
    "knn": ("pbsc.baselines:SimilarityKNN", {}),
    "knn-weighted": ("pbsc.baselines:SimilarityKNN", {"weights": "similarity"}),
    "rlsc": ("pbsc.baselines:RLSC", {}),
    "linear": ("pbsc.baselines:LinearVote", {}),
    "rvm": ("pbsc:RVC", {}),
    "rvc": ("pbsc:RVC", {}),
}
REGRESSORS: dict[str, Recipe] = {
    "svr": ("pbsc.baselines:SimilaritySVR", {}),
    "rvm": ("pbsc:RVR", {}),
    "rvr": ("pbsc:RVR", {}),
}
DEFAULT_CLASSIFIERS = ("pbsc-a", "pbsc-n", "svm-features", "knn")
DEFAULT_REGRESSORS = ("svr", "rvm")
_SQUARE_ONLY = ("knn", "svr")  # of the defaults


def method_names() -> list[str]:
    """Return the names that `evaluate` takes in `methods`."""
    return list(CLASSIFIERS | REGRESSORS)


def build_methods(
    methods: Any, continuous: bool, square: bool = True
) -> tuple[dict[str, Any], bool]:
    """Return unfitted estimators by name, and whether they are regressors.

    The methods decide that where they can, since whole numbers may be labels or targets.
    """
    if methods is None:
        methods = DEFAULT_REGRESSORS if continuous else DEFAULT_CLASSIFIERS
        if not square:
            methods = [name for name in methods if name not in _SQUARE_ONLY]
    named = _by_name(methods)
    kinds = {name: _regresses(method) for name, method in named.items()}
    regressors = [name for name, kind in kinds.items() if kind]
    classifiers = [name for name, kind in kinds.items() if kind is False]
    if classifiers and (regressors or continuous):
        cause = f"{regressors[0]} is a regressor" if regressors else "the targets are real numbers"
        raise ValueError(
            f"{classifiers[0]} is a classifier, but {cause}. Give class labels and classifiers, "
            f"or numbers and regressors such as {' and '.join(DEFAULT_REGRESSORS)}."
        )
    regression = continuous or bool(regressors)
    return {name: _build(method, regression) for name, method in named.items()}, regression


def _by_name(methods: Any) -> dict[str, Any]:
    if isinstance(methods, str):
        methods = [name.strip() for name in methods.split(",") if name.strip()]
    elif hasattr(methods, "fit") or not isinstance(methods, Iterable):
        methods = [methods]
    if isinstance(methods, Mapping):
        named = {str(name): method for name, method in methods.items()}
    else:
        named = {}
        for method in methods:
            name = stem = method if isinstance(method, str) else type(method).__name__
            copy = 1
            while name in named and not isinstance(method, str):
                copy += 1
                name = f"{stem}-{copy}"
            named[name] = method
    if not named:
        raise ValueError(
            Message(
                Phrase("methods", "--methods"), ' is empty. Name at least one, such as "pbsc-a".'
            )
        )
    return named


def _regresses(method: Any) -> bool | None:
    """Return None for a name that can do either."""
    if isinstance(method, str):
        if method not in method_names():
            close = difflib.get_close_matches(method.lower(), method_names(), n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise ValueError(
                f"No method is called {method!r}.{hint} Known: {', '.join(method_names())}."
            )
        return None if method in CLASSIFIERS and method in REGRESSORS else method in REGRESSORS
    if isinstance(method, BaseEstimator) and (is_classifier(method) or is_regressor(method)):
        return bool(is_regressor(method))
    raise TypeError(
        "A method is a name, or an instance of a scikit-learn classifier or regressor, not "
        f"{method!r}."
    )


def _build(method: Any, regression: bool) -> Any:
    if not isinstance(method, str):
        return clone(method)
    place, options = (REGRESSORS if regression else CLASSIFIERS)[method]
    return pkgutil.resolve_name(place)(**options)


def is_ours(estimator: Any) -> bool:
    return isinstance(estimator, SimilarityEstimator)


def certifies(estimator: Any) -> bool:
    """Whether it is the learner that has a compression bound."""
    return isinstance(estimator, SparsePBSC)


def has_prototypes(estimator: Any) -> bool:
    """Whether it is PBSC-A or PBSC-N."""
    return is_ours(estimator) and hasattr(estimator, "prototypes")


def reads_columns(estimator: Any) -> bool:
    """Whether a foreign estimator holds a step that picks a DataFrame's columns by name."""
    from sklearn.compose import ColumnTransformer

    return any(isinstance(part, ColumnTransformer) for part in estimator.get_params().values())


def reads_items(estimator: Any) -> bool:
    """Whether a foreign estimator holds a step that takes the items, and not their similarities."""
    for part in (estimator, *estimator.get_params().values()):
        if is_ours(part) and str(part.similarity) not in MATRIX_MODES:
            return True
        is_step = isinstance(part, BaseEstimator) and hasattr(part, "transform")
        if is_step and not get_tags(part).input_tags.two_d_array:
            return True
    return False


def require_right_way_up(estimator: Any, given_distances: bool) -> None:
    """Refuse to let a foreign estimator take distances for similarities, or the reverse."""
    inner = estimator
    while isinstance(getattr(inner, "estimator", None), BaseEstimator):
        inner = inner.estimator  # a search, or another wrapper that passes the matrix on
    option = "kernel" if given_distances else "metric"
    value = getattr(inner, option, None)
    if isinstance(value, str) and value == "precomputed":
        name = f'{type(inner).__name__}({option}="precomputed")'
        raise ValueError(
            f"{name} needs similarities, but X holds distances. Convert X, or use a named method "
            'such as "svm", which does.'
            if given_distances
            else f"{name} needs distances, but would get similarities. Pass distances with "
            'similarity="distance", or use the method "knn".'
        )


def count_kept(model: Any) -> int | None:
    """Return how many training items prediction needs, if that is known."""
    model = getattr(model, "best_estimator_", model)
    # A model on rows of similarities needs every column, whatever its support vectors are.
    known = hasattr(model, "support_") and (is_ours(model) or get_tags(model).input_tags.pairwise)
    return len(model.support_) if known else None
