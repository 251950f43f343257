"""Published tables, run again."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.evaluation._reproduction._reproduce import TABLE_NAMES, reproduce
    from pbsc.evaluation._reproduction._results import Reproduction

__getattr__ = import_on_use(__name__)
