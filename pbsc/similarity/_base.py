"""The interface that every similarity measure has."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator

from pbsc._types import Floats, Indices
from pbsc.similarity._blocks import Fill, fill_matrix
from pbsc.similarity._options import are_same, copied, defaults_of, short_text
from pbsc.similarity._user_code import (
    block_by_block,
    numbered,
    pair_by_pair,
    similarities_from,
    warn_if_reversed,
)

Known = Callable[["Similarity", Indices], Floats]
"""`known(leaf, positions)` returns a leaf's matrix among the items at these positions."""


class Similarity(BaseEstimator, ABC):
    """A function `f(item, training_item)` with values in [-1, 1].

    Call it on two items, or pass it to `pairwise` or to an estimator. A value depends on its two
    items alone. Two measures are equal if their options are.

    To make your own, subclass it and write `compare`. You may also write `prepare` and
    `compare_many`, which save time, and set `symmetric` and `psd`. The constructor's arguments are
    the measure's options: store each under its own name, as in scikit-learn. Estimators work on a
    copy made from the options, so keep no other state.

    Attributes
    ----------
    name : str
        What the measure is called in results. By default it is the name of the class.
    kind : str
        The items that it suits, such as "string", "graph", "set" or "vector". By default "any".

    Examples
    --------
    >>> from pbsc.similarity import Similarity, pairwise
    >>> class SameStart(Similarity):
    ...     symmetric = True
    ...
    ...     def __init__(self, length=2):
    ...         self.length = length
    ...
    ...     def compare(self, item, training_item):
    ...         return item[: self.length] == training_item[: self.length]
    >>> pairwise(["walk", "wall", "wind"], ["wave"], SameStart()).tolist()
    [[1.0], [1.0], [0.0]]
    """

    name: ClassVar[str]
    kind: ClassVar[str] = "any"
    _calls_user_code: ClassVar[bool] = True  # which must be handed the items as they came

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = cls.__name__
        # The package's measures work on whole blocks, through `_prepare` and `_filler` or
        # `_compare`, and their single pairs come from there.
        if _overrides(cls, "_filler", "_compare"):
            if unused := sorted(vars(cls).keys() & {"prepare", "compare", "compare_many"}):
                raise TypeError(
                    f"{cls.__name__}.{unused[0]} would never be called, since a built-in measure "
                    "works on whole blocks. Subclass Similarity, and call that measure in compare."
                )
            cls.compare = Similarity.__call__  # type: ignore[method-assign]
        if "_calls_user_code" not in vars(cls):
            cls._calls_user_code = not cls.__module__.startswith("pbsc.")
        if vars(cls).get("__hash__") is None:  # `__eq__` or `@dataclass` would take it away
            cls.__hash__ = Similarity.__hash__  # type: ignore[method-assign]

    @property
    def symmetric(self) -> bool:
        """Whether f(a, b) = f(b, a) for all items. If so, only one triangle is computed."""
        return False

    @property
    def psd(self) -> bool:
        """Whether every matrix of this measure is positive semi-definite."""
        return False

    def prepare(self, item: Any) -> Any:
        """Return the form of an item that `compare` gets. By default it is the item itself.

        Put here the work that needs only one item, so that it is not repeated for each pair.
        """
        return item

    @abstractmethod
    def compare(self, item: Any, training_item: Any) -> float:
        """Return the similarity of two prepared items, as a number within [-1, 1]."""

    def compare_many(self, items: list[Any], training_items: list[Any]) -> Any:
        """Return `compare` of each pair, with a row an item and a column a training item.

        Write it if whole blocks are quicker than single pairs. It is then used instead.
        """
        return [[self.compare(item, other) for other in training_items] for item in items]

    def __call__(self, item: Any, training_item: Any) -> float:
        """Return the similarity of one pair."""
        self._validate()
        return float(self._compare(self._prepare([item]), self._prepare([training_item]))[0, 0])

    def __str__(self) -> str:
        options = ", ".join(
            f"{name}={short_text(value)}" for name, value in self._changed_options().items()
        )
        return f"{self.name}({options})" if options else self.name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Similarity) or type(other) is not type(self):
            return NotImplemented
        return are_same(self._options(), other._options())

    def __hash__(self) -> int:
        return hash(type(self))  # not of the options, which `set_params` can change

    def _options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in defaults_of(type(self))}

    def _changed_options(self) -> dict[str, Any]:
        defaults = defaults_of(type(self))
        required = sorted(name for name in defaults if defaults[name] is inspect.Parameter.empty)
        changed = (name for name in defaults if not are_same(getattr(self, name), defaults[name]))
        return {name: getattr(self, name) for name in (*required, *changed)}

    def _copy(self, **changes: Any) -> Self:
        """Return a measure that a later change to this one's options cannot reach."""
        options = self._options()
        for name, value in options.items():
            # The user's own lists and dicts are shared: they may be large, or meant to be filled.
            if isinstance(value, Similarity) or not self._calls_user_code:
                options[name] = copied(value)
        return type(self)(**options | changes)

    def _check_options(self) -> None:
        """Raise if one of the measure's own options is invalid."""

    def _validate(self) -> None:
        """Check all options. `get`, `pairwise` and the estimators call it first."""
        for option, default in defaults_of(type(self)).items():
            if not hasattr(self, option):
                raise TypeError(
                    f"{type(self).__name__}.__init__ must store each argument under its own name, "
                    f"so that the measure can be copied. Add self.{option} = {option}."
                )
            value = getattr(self, option)
            if isinstance(default, bool) and value not in (True, False):
                raise ValueError(f"{self.name}: {option} must be True or False, not {value!r}.")
        self._check_options()

    def _inner(self) -> list["Similarity"]:
        """Return the measures that this one is made of."""
        return []

    def _walk(self) -> Iterator["Similarity"]:
        """Yield this measure and all those within it."""
        yield self
        for inner in self._inner():
            yield from inner._walk()

    @property
    def _learns(self) -> bool:
        """Whether an option still waits for a statistic of the training items."""
        return any(inner._learns for inner in self._inner())

    def _fitted(self, items: Sequence[Any], known: Known | None = None) -> "Similarity":
        """Return the measure with every such statistic fixed. It never sees labels.

        A caller that holds the matrices of `_leaves` passes `known`, so that none is redone.
        """
        return self

    @property
    def _any_width(self) -> bool:
        """Whether rows of a table may differ in length from those of the training table."""
        return bool(self._inner()) and all(inner._any_width for inner in self._inner())

    def _steady(self) -> "Similarity":
        """Return the measure in a form whose last bits do not depend on the batch of rows."""
        return self

    def _versions(self) -> dict[str, str]:
        """Return the versions of the libraries that the values depend on."""
        return {}

    def _leaves(self) -> list["Similarity"]:
        """Return the distinct measures that are computed, once powers and blends are undone."""
        return [self]

    def _from_leaves(self, matrix_of: Callable[["Similarity"], Floats]) -> Floats:
        """Return this measure's matrix, given those of its leaves. It overwrites them."""
        return matrix_of(self)

    def _skeleton(self, stand_in: Callable[["Similarity"], "Similarity"]) -> "Similarity":
        """Return what `_from_leaves` needs, without the user's code, which might not pickle.

        `stand_in` gives a distinct measure for each leaf. The leaves keep their order.
        """
        return stand_in(self) if self._leaves() == [self] else self

    def _prepare(self, items: Sequence[Any]) -> Any:
        """Check the items and do all the work that needs only one item at a time.

        The result can be pickled, has a `len`, and is sliced by `prepared[index_array]`.
        Results of separate calls can be compared with each other.
        """
        return numbered(items, self.prepare if _overrides(type(self), "prepare") else None)

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        """Return f(rows[i], columns[j]) at [i, j]; no `columns` means the rows themselves.

        A measure writes `_filler` and `_pairs_per_block`, and this does the rest. One that
        overrides this instead passes its result through `_stretch`.
        """
        triangle = (columns is None or columns is rows) and self.symmetric
        columns = rows if columns is None else columns
        values = fill_matrix(
            lambda: (self._filler(rows, columns), self._pairs_per_block(rows, columns)),
            (len(rows), len(columns)),
            triangle=triangle,
            label=self.name,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        if _overrides(type(self), "_filler"):
            return self._stretch(values)
        warn_if_reversed(str(self), values, rows, columns)
        return values

    def _filler(self, rows: Any, columns: Any) -> Fill:
        """Return the function that computes one block; see `Fill`. Neither side is empty."""
        if _overrides(type(self), "compare_many"):
            return block_by_block(self.compare_many, rows, columns, similarities_from(-1))
        return pair_by_pair(self.compare, rows, columns, similarities_from(-1))

    def _pairs_per_block(self, rows: Any, columns: Any) -> float:
        """Return about how many pairs take 20 ms."""
        return 2**18 if _overrides(type(self), "_filler", "compare_many") else 256

    def _stretch(self, values: Floats) -> Floats:
        """Turn s into 2s - 1, in place, if the measure has the option `signed` and it is set.

        The result is no longer positive semi-definite, which `psd` must say.
        """
        if getattr(self, "signed", False):
            values *= 2
            values -= 1
        return values


def _overrides(measure: type, *methods: str) -> bool:
    return any(getattr(measure, name) is not getattr(Similarity, name) for name in methods)
