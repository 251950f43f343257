"""Measures on sets and multisets."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._sets._measures import SetSimilarity

__getattr__ = import_on_use(__name__)
