"""From what the user passes as X, y and weights to checked blocks of similarities."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc._inputs._ids import Ids, axis_ids, id_order, is_positional, match_ids, match_rows
    from pbsc._inputs._matrix import UserMatrix, row_blocks
    from pbsc._inputs._sources import (
        MATRIX_MODES,
        SQUARE_MODES,
        Comparer,
        ItemSource,
        MatrixSource,
        Source,
        positions_counted_from,
        take_items,
        takes_matrix,
        to_similarities,
        training_sources,
    )

__getattr__ = import_on_use(__name__)
