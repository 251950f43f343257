"""The measures that `similarity="auto"` chooses from."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._auto._shortlist import shortlist, with_power
    from pbsc.similarity._auto._table import AUTO_KINDS

__getattr__ = import_on_use(__name__)
