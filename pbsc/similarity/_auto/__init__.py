"""The measures that `similarity="auto"` chooses from."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._auto._candidates import candidates

__getattr__ = import_on_use(__name__)
