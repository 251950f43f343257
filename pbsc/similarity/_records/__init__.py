"""Records: rows with named fields of several types, some of them missing."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._records._frames import (
        MISSING_TYPES,
        are_records,
        frame_records,
        is_missing,
    )
    from pbsc.similarity._records._record import field_measure

__getattr__ = import_on_use(__name__)
