"""The last step of the readers: from what a file lists to each kind of data."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._kinds._matrices import gapped_data, matrix_data, new_against_old
    from pbsc.io._kinds._pair_lists import Pairs
    from pbsc.io._kinds._series import series_data
    from pbsc.io._kinds._sets import set_data
    from pbsc.io._kinds._sparse import Entries, with_absent

__getattr__ = import_on_use(__name__)
