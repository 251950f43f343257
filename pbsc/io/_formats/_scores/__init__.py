"""The scores and distances that other tools write."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._formats._scores._blast import HALFWAY_BITS

__getattr__ = import_on_use(__name__)
