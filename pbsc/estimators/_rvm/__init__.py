"""Relevance vector machines."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.estimators._rvm._machines import RVC, RVR

__getattr__ = import_on_use(__name__)
