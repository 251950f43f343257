"""From what the user passes as X, y, weights and groups to checked blocks of similarities."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc._inputs._copies import copies_among_rows
    from pbsc._inputs._ids import Ids, axis_ids, id_order, is_positional, match_ids, match_rows
    from pbsc._inputs._item_source import (
        ItemSource,
        positions_counted_from,
        take_items,
    )
    from pbsc._inputs._matrix import UserMatrix, row_blocks
    from pbsc._inputs._matrix_source import (
        MATRIX_MODES,
        SQUARE_MODES,
        MatrixSource,
        takes_matrix,
        to_similarities,
    )
    from pbsc._inputs._overlap import Copies, owners_by_id, owners_by_value
    from pbsc._inputs._reference import REFERENCE_STATE, Reference
    from pbsc._inputs._sources import Comparer, Source, raised
    from pbsc._inputs._targets import (
        align_with_rows,
        checked_weights,
        encode_groups,
        encode_labels,
        weigh_classes,
    )
    from pbsc._inputs._training_data import TrainingData

__getattr__ = import_on_use(__name__)
