"""Saved models."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._models._archive import is_model
    from pbsc.io._models._files import load, save

__getattr__ = import_on_use(__name__)
