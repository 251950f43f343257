"""SparsePBSC, which picks its own voters."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.estimators._sparse._classifier import SparsePBSC

__getattr__ = import_on_use(__name__)
