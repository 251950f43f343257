"""Saving and loading fitted estimators, without pickle. docs/model-format.md has the format."""

import importlib
import os
from typing import Any

from sklearn.utils.validation import check_is_fitted

from pbsc.io._limits import damaged
from pbsc.io._messages import naming_file
from pbsc.io._models import _archive as archive
from pbsc.io._models._decoding import Decoder
from pbsc.io._models._encoding import Encoder, UnsavableError, functions_in
from pbsc.io._models._fields import LAYOUTS, check_model
from pbsc.io._models._functions import (
    describe_functions,
    handed_in,
    probe,
    versions_of,
    warn_of_changes,
)
from pbsc.io._models._migrations import MIGRATIONS
from pbsc.io._read import PathLike
from pbsc.io._write import atomic_write

_FORGETTABLE = ("cv", "random_state")  # they shaped the fit, and play no part after it
_WHAT = "a pbsc model"


def save(model: Any, path: PathLike) -> None:
    """Write a fitted estimator to one file, which every later release can `load`.

    The file holds arrays and JSON, with the items that prediction needs, and no code. It replaces
    `path` only once it is complete. A splitter as `cv` and a `RandomState` come back as None.

    Parameters
    ----------
    model : a fitted estimator of `pbsc` or `pbsc.baselines`
    path : path

    Raises
    ------
    TypeError
        If the model is of another class, or holds items or labels that only pickle could store.

    Examples
    --------
    >>> import pbsc, tempfile
    >>> words, tenses = ["walked", "jumped", "walking", "jumping"], ["past", "past", "now", "now"]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pbsc.save(pbsc.PBSCA("levenshtein").fit(words, tenses), f"{folder}/tense.pbsc")
    ...     pbsc.load(f"{folder}/tense.pbsc").predict(["played"]).tolist()
    ['past']
    """
    name = _class_name(model)
    check_is_fitted(model, "support_")
    state = model._saved_state()
    measure = state["similarity_"]
    functions = functions_in([model.similarity, measure])
    encoder = Encoder(functions, measure)
    document = {
        "class": name,
        "parameters": _encoded(encoder, model.get_params(deep=False)),
        "state": _encoded(encoder, state),
        "functions": describe_functions(functions, measure),
        "probe": probe(state),
        "versions": versions_of(measure),
    }
    content = archive.pack(document, bytes(encoder.arrays))
    try:  # now, and not in a year, is the time to learn that it would not load
        _, document, arrays = archive.unpack(content)
        _rebuild(document, arrays, functions)
    except ValueError as error:
        raise ValueError(
            f"This {name} is not saved, because the file would not load. {error} If the model was "
            "changed after fit, fit it again."
        ) from None
    with atomic_write(path) as file:
        file.write(content)


def load(path: PathLike, *, similarity: Any = None) -> Any:
    """Return the estimator that `save` wrote. Nothing in the file is ever run.

    Parameters
    ----------
    path : path
    similarity : callable, optional
        For a model fitted with your own function or measure: that function again, or the list or
        adapter that `similarity=` had at fit. It is tried on a few of the model's items, with a
        warning if the values have changed.

    Raises
    ------
    ValueError
        If the file is no model, was damaged or altered, has a newer format, or needs `similarity`.
    """
    with naming_file(path):
        version, document, arrays = archive.unpack(archive.read_file(path))
        with damaged(_WHAT):
            for step in range(version, archive.VERSION):
                MIGRATIONS[step](document)
            saved = [{key: f[key] for key in ("name", "needed")} for f in document["functions"]]
            versions, values = dict(document["versions"]), [*map(float, document["probe"])]
        model = _rebuild(document, arrays, handed_in(saved, similarity))
    warn_of_changes(model._saved_state(), versions, values)
    return model


def _class_name(model: Any) -> str:
    name = type(model).__name__
    if name in LAYOUTS and type(model) is _class_of(name):
        return name
    if isinstance(model, str | os.PathLike):
        raise TypeError("The model comes first: save(model, path).")
    inner = " Save its best_estimator_." if hasattr(model, "best_estimator_") else ""
    raise TypeError(f"save takes one of {', '.join(LAYOUTS)}, not {name}.{inner}")


def _class_of(name: str) -> Any:
    return getattr(importlib.import_module(f"pbsc.{LAYOUTS[name].package}"), name)


def _encoded(encoder: Encoder, values: dict[str, Any]) -> dict[str, Any]:
    encoded = {}
    for name, value in sorted(values.items()):
        try:
            encoded[name] = encoder.encode(value)
        except UnsavableError as error:
            if name not in _FORGETTABLE:
                raise TypeError(
                    f"{name} cannot be saved without pickle: {error}. Use strings, numbers, "
                    "arrays, networkx graphs, or tuples, lists, sets and dicts of those."
                ) from None
            encoded[name] = None
        except RecursionError:
            raise ValueError(f"{name} is nested too deeply to save, or holds itself.") from None
    return encoded


def _rebuild(document: dict[str, Any], arrays: bytes, functions: list[Any]) -> Any:
    with damaged(_WHAT):
        name, decoder = document["class"], Decoder(arrays, functions)
        if name not in LAYOUTS:
            raise ValueError(f"{name!r} is no estimator of this release")
        parameters = decoder.decode_fields(document["parameters"])
        state = decoder.decode_fields(document["state"])
        check_model(name, parameters, state)
    model = _class_of(name)(**parameters)
    model._restore(state)
    return model
