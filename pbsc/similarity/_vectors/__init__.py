"""Measures on rows of numbers."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._vectors._measures import RBF

__getattr__ = import_on_use(__name__)
