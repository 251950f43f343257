"""From `similarity=` and `power=` to the sources that a learner compares."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc._learning._selection._search import POWERS
    from pbsc._learning._selection._select import Selection, select

__getattr__ = import_on_use(__name__)
