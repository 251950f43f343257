"""What the current format stores of each estimator.

Any change here is a new format: raise `VERSION`, add a migration, and add that version's fixtures.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pbsc._inputs import SQUARE_MODES, takes_matrix
from pbsc.io._models._checks import (
    ANYTHING,
    BOOLEAN,
    COUNT,
    FINITE,
    NONE,
    NUMBER,
    POSITIVE,
    Rule,
    Sizes,
    check_fields,
    counts,
    floats,
    has_shape,
    listing,
    mapping,
    number,
    numbers,
    of_type,
    one_of,
    optional,
    record,
    size,
    weights,
)
from pbsc.similarity import Similarity, SparseRows

Fields = dict[str, Rule]


@dataclass(frozen=True)
class Layout:
    """One class: its package, and its own parameters and fitted attributes."""

    package: str
    parameters: Fields
    fields: Fields


def _are_classes(value: Any, sizes: Sizes) -> bool:
    if not isinstance(value, np.ndarray) or not has_shape(value.shape, ("classes",), sizes):
        return False
    return len(set(value.tolist())) == len(value) > 1


def _any(*names: str) -> Fields:
    """Parameters that only `fit` reads, and checks."""
    return dict.fromkeys(names, ANYTHING)


_SPARSE_ITEMS = Rule(
    "sparse floats[voters, columns]",
    lambda x, sizes: type(x) is SparseRows and has_shape(x.shape, ("voters", "columns"), sizes),
)
_SCHEME = one_of("ovr", "ovo")
_TALLY = number("positive count", lambda x: type(x) is int and 0 < x < 2**53)
_COST = number("positive number, or infinity", lambda x: x > 0)

COMMON_PARAMETERS = _any("similarity", "cv", "random_state", "verbose") | {
    "n_jobs": NONE | of_type(int, "integer"),
    "power": optional(ANYTHING),
}
COMMON_FIELDS: Fields = {
    "similarity_": Rule(
        "measure or matrix mode", lambda x, _: takes_matrix(x) or isinstance(x, Similarity)
    ),
    "scale_": POSITIVE,
    "power_": POSITIVE,
    "n_features_in_": optional(size("columns")),
    "column_ids_": optional(NONE | listing("columns", str, "texts")),
    "_absent_is_near_": optional(BOOLEAN),
    "_far_is_zero_": optional(BOOLEAN),
    "support_": counts("voters", distinct=True),
    "support_ids_": NONE | listing("voters", str, "texts"),
    "support_items_": optional(listing("voters") | floats("voters", "columns") | _SPARSE_ITEMS),
    "similarity_scores_": mapping("dict of numbers", NUMBER),
    "left_out_": mapping("dict of texts", of_type(str, "text")),
    "cv_results_": optional(mapping("dict of lists", of_type(list, "list"))),
    "_notes_": optional(mapping("dict", ANYTHING)),
}

_KNOWN_ITEMS = {
    "centres": floats("signs"),
    "spreads": floats("signs"),
    "familiarities": floats("familiar items"),
    "conformities": floats("conforming items"),
    "exact": BOOLEAN,
}
_CLASSES = {
    "classes_": Rule("distinct labels[classes]", _are_classes),
    "_known_": optional(record(_KNOWN_ITEMS)),
}
_ADJUSTMENT = {
    "class_scale_": optional(weights("scores")),
    "class_shift_": optional(floats("scores")),
}
_CLASSIFIER = _CLASSES | {
    "coef_": floats("problems", "voters"),
    "intercept_": floats("problems"),
}
_REGRESSOR = {"coef_": floats("voters"), "intercept_": FINITE}
_RIVAL = _CLASSIFIER | {"platt_slope_": optional(POSITIVE)}
_RIVAL_PARAMETERS = _any("class_weight") | {"probability": BOOLEAN}
_PBSC_PARAMETERS = _any("q", "tol", "class_weight", "multiclass")
_DENSE_PARAMETERS = (
    _PBSC_PARAMETERS
    | _any("solver", "max_iter", "prototypes", "prototype_selection")
    | {"scoring": optional(ANYTHING)}
)
_VOTE = _CLASSIFIER | {
    "platt_slope_": POSITIVE,
    "multiclass_": _SCHEME,
    "q_": POSITIVE,
    "objective_": NUMBER | floats("problems"),
    "gap_": NUMBER | floats("problems"),
    "n_iter_": COUNT,
}
_RECORD = {
    "class_counts": counts("classes"),
    "weighted": BOOLEAN,
    "n_settings": _TALLY,
    "n_similarities": _TALLY,
    "kl": floats("problems"),
    "mass": floats("problems", "voters + 1"),
    "voter_classes": NONE | counts("voters", below="classes"),
    **dict.fromkeys(("prototypes", "auto_similarity", "grouped", "fitted_measure"), BOOLEAN),
}
_DENSE_RECORD = _RECORD | {"loss": floats("problems"), "n_picked": NONE, "n_kept": NONE}
_SPARSE_RECORD = _RECORD | {"loss": NONE, "n_picked": _TALLY, "n_kept": size("kept")}


def _record(learner: str, fields: Fields) -> Fields:
    return {"_record_": record({"learner": one_of(learner)} | fields)}


LAYOUTS = {
    "PBSCA": Layout(
        "estimators", _DENSE_PARAMETERS, _VOTE | _ADJUSTMENT | _record("PBSC-A", _DENSE_RECORD)
    ),
    "PBSCN": Layout(
        "estimators",
        _DENSE_PARAMETERS | _any("C"),
        _VOTE | _ADJUSTMENT | {"C_": POSITIVE} | _record("PBSC-N", _DENSE_RECORD),
    ),
    "SparsePBSC": Layout(
        "estimators",
        _PBSC_PARAMETERS | _any("margin", "max_items"),
        _VOTE
        | {
            "kept_": counts("kept", distinct=True),
            "marks_": numbers("kept"),
            "stopped_early_": BOOLEAN,
        }
        | _record("SparsePBSC", _SPARSE_RECORD),
    ),
    "RVC": Layout(
        "estimators",
        _any("tol", "max_iter", "class_weight"),
        _CLASSIFIER | {"evidence_": NUMBER, "n_iter_": COUNT},
    ),
    "RVR": Layout(
        "estimators",
        _any("tol", "max_iter"),
        _REGRESSOR
        | {
            "covariance_root_": floats("rank", "voters + 1"),
            "noise_std_": POSITIVE,
            "evidence_": NUMBER,
            "evidence_path_": floats("rounds"),
            "n_iter_": COUNT,
        },
    ),
    "FeatureSVC": Layout(
        "baselines",
        _RIVAL_PARAMETERS
        | _any("C", "penalty", "kernel", "gamma", "tol", "max_iter")
        | {"multiclass": one_of("ovr", "ovo", "crammer_singer")},
        _RIVAL
        | {
            "support_vectors_": optional(floats("terms", "voters")),
            "coef_": floats("problems", "terms"),
            "C_": _COST,
            "gamma_": NONE | POSITIVE,
            "n_iter_": COUNT,
        },
    ),
    "SimilaritySVC": Layout(
        "baselines",
        _RIVAL_PARAMETERS | _any("C", "repair", "tol", "max_iter") | {"multiclass": _SCHEME},
        _RIVAL | {"C_": _COST, "n_iter_": COUNT},
    ),
    "SimilaritySVR": Layout(
        "baselines",
        _any("C", "epsilon", "repair", "tol", "max_iter"),
        _REGRESSOR | {"C_": POSITIVE, "epsilon_": FINITE, "n_iter_": COUNT},
    ),
    "RLSC": Layout("baselines", _RIVAL_PARAMETERS | _any("alpha"), _RIVAL | {"alpha_": POSITIVE}),
    "LinearVote": Layout("baselines", _RIVAL_PARAMETERS | {"multiclass": _SCHEME}, _RIVAL),
    "SimilarityKNN": Layout(
        "baselines",
        _RIVAL_PARAMETERS | _any("n_neighbors") | {"weights": one_of("uniform", "similarity")},
        _CLASSES
        | {
            "platt_slope_": _RIVAL["platt_slope_"],
            "n_neighbors_": _TALLY,
            "tie_order_": counts("voters", below="voters", distinct=True),
            "support_classes_": counts("voters", below="classes"),
            "support_weights_": weights("voters"),
        },
    ),
}


def check_model(name: str, parameters: dict[str, Any], state: dict[str, Any]) -> None:
    """Raise ValueError unless every field has its type and shape, and all agree."""
    sizes: Sizes = {}
    check_fields(parameters, COMMON_PARAMETERS | LAYOUTS[name].parameters, sizes)
    check_fields(state, COMMON_FIELDS | LAYOUTS[name].fields, sizes)
    agreements = _input_agreements(state, sizes) | _weight_agreements(parameters, state, sizes)
    for claim, holds in agreements.items():
        if not holds:
            raise ValueError(claim)


def _input_agreements(state: dict[str, Any], sizes: Sizes) -> dict[str, Any]:
    mode, ids = state["similarity_"], state.get("column_ids_") or []
    if not takes_matrix(mode):
        return {"a model of items must hold support_items_": "support_items_" in state}
    if not {"n_features_in_", "column_ids_"} <= state.keys():
        return {"a model of a matrix must hold n_features_in_ and column_ids_": False}
    kept = state.get("kept_", np.zeros(0)) if mode in SQUARE_MODES else np.zeros(0)
    return {
        "support_ must name columns": (state["support_"] < sizes["columns"]).all(),
        "kept_ must name rows": (kept < sizes["columns"]).all(),
        "column_ids_ must be distinct": len(set(ids)) == len(ids),
    }


def _weight_agreements(
    parameters: dict[str, Any], state: dict[str, Any], sizes: Sizes
) -> dict[str, Any]:
    voters, classes = sizes["voters"], sizes.get("classes", 0)
    by_pairs = classes == 2 or state.get("multiclass_", parameters.get("multiclass")) == "ovo"
    problems = classes * (classes - 1) // 2 if by_pairs else classes
    on_rows, facts = "support_vectors_" in state, state.get("_record_", {})
    kept, scores = sizes.get("kept", 0), 1 if classes == 2 else classes
    return {
        "coef_ must have a row a problem": sizes.get("problems", problems) == problems,
        "coef_ must have a column a voter": on_rows or sizes.get("terms", voters) == voters,
        "the posterior must cover every voter": sizes.get("voters + 1", voters + 1) == voters + 1,
        "class_scale_ and class_shift_ go together": ("class_scale_" in state)
        == ("class_shift_" in state),
        "class_scale_ must have an entry a score": sizes.get("scores", scores) == scores,
        "_known_ must hold two signs": sizes.get("signs", 2) == 2,
        "gamma_ and support_vectors_ go together": on_rows == (state.get("gamma_") is not None),
        "n_neighbors_ must not exceed the voters": state.get("n_neighbors_", 0) <= voters,
        "the picked items must be among the kept, and those among all": (
            (facts.get("n_picked") or 0) <= kept <= np.sum(facts.get("class_counts", 0))
        ),
    }
