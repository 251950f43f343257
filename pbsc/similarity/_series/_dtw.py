"""Dynamic time warping."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from pbsc._advice import warn
from pbsc._kernels.warping import warp_distances
from pbsc._types import Floats, Indices
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import bad_option, is_number, wrong_item
from pbsc.similarity._distances import DistanceSimilarity
from pbsc.similarity._items import unlabelled
from pbsc.similarity._tables import dense_parts, is_table

_LARGEST = 1e150  # so that no square overflows
_CELLS_PER_BLOCK = 2e8
_FEWEST_PAIRS = 1024  # enough to fill the lanes; the kernel answers Ctrl-C within a block
_FEW_STEPS = 16
_LAYOUT = "A series of several channels has the shape (channels, steps): transpose yours with .T."


@dataclass(frozen=True, eq=False)
class Series:
    """Series as stretches of one array with a row a step and a column a channel."""

    values: Floats
    starts: Indices
    lengths: Indices
    spreads: Floats  # each one's sum of squared deviations from its channels' means

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> "Series":
        parts = (np.ascontiguousarray(a[index]) for a in (self.starts, self.lengths, self.spreads))
        return Series(self.values, *parts)

    def __reduce__(self) -> tuple[Any, ...]:
        # A slice must not carry all the other series to another process.
        starts = np.cumsum(self.lengths) - self.lengths
        kept = np.repeat(self.starts - starts, self.lengths) + np.arange(self.lengths.sum())
        return Series, (self.values[kept], starts, self.lengths, self.spreads)


class DynamicTimeWarping(DistanceSimilarity):
    """exp(-d / scale), where d is the distance of two series under dynamic time warping.

    d is the root of the least sum of squared differences along a monotone path through both
    series. An item is a row of numbers, or an array of shape (channels, steps), whose channels are
    warped together. A DataFrame has a column for each channel. Lengths may differ. An empty series
    gives 1 with another, and 0 with the rest.

    Parameters
    ----------
    window : float, default=1.0
        How far the path may stray from the diagonal, as a share of the longer series, on top of
        the difference in length. For equal lengths, 0 gives the Euclidean distance.
    differences : bool, default=False
        Whether to compare the changes from step to step, and not the values.
    scale : float, "median" or None, default=None
        "median" is the median distance among training items, which is fixed at fit. None takes a
        quarter of the root of the two series' summed squared deviations from their means.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "dtw"
    kind = "series"
    _any_width = True

    def __init__(
        self,
        *,
        window: float = 1.0,
        differences: bool = False,
        scale: float | str | None = None,
        signed: bool = False,
    ) -> None:
        self.window = window
        self.differences = differences
        self.scale = scale
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    def _check_options(self) -> None:
        if not is_number(self.window) or not 0 <= self.window <= 1:
            raise bad_option(self, "window", "a share of the length from 0 to 1, such as 0.1")
        if self.scale is not None:
            super()._check_options()

    def _prepare(self, items: Sequence[Any]) -> Series:
        if is_table(items):
            items = [row for _, part in dense_parts(items, slice(0, len(items))) for row in part]
        arrays = [self._steps_of(item, position) for position, item in enumerate(items)]
        arrays = _with_same_channels(arrays)
        if self.differences:
            arrays = [np.diff(array, axis=0) for array in arrays]
        lengths = np.array([len(array) for array in arrays], dtype=np.intp)
        spreads = np.array([array.var(axis=0).sum() if len(array) else 0 for array in arrays])
        values = np.concatenate(arrays) if arrays else np.empty((0, 1))
        return Series(values, np.cumsum(lengths) - lengths, lengths, spreads * lengths)

    def _steps_of(self, item: Any, position: int) -> Floats:
        """Return one series, checked, with a row a step."""
        try:
            is_numeric = not isinstance(item, str | bytes | Set | Mapping)
            array = np.asarray(unlabelled(item)) if is_numeric else np.empty(())
            is_numeric = array.dtype.kind in "biufO" and array.ndim in (1, 2)
            steps = np.ascontiguousarray(np.atleast_2d(array).T, float) if is_numeric else None
        except (TypeError, ValueError):
            steps = None
        if steps is None or not steps.shape[1]:
            fix = "Pass a row of numbers, or channels of one length."
            raise wrong_item(self, "series of numbers", position, item, fix)
        if not np.abs(steps).max(initial=0) <= _LARGEST:
            step, channel = np.argwhere(~(np.abs(steps) <= _LARGEST))[0]
            raise ValueError(
                f"The series at position {position} holds {steps[step, channel]:g} at step {step}. "
                "Fill the value in or drop the step. Series need no padding to one length."
            )
        return steps

    def _distances(self, rows: Series, columns: Series) -> Fill:
        given, expected = rows.values.shape[1], columns.values.shape[1]
        if given != expected and rows.values.size and columns.values.size:
            raise ValueError(
                f"dtw cannot compare series of {given} channels with training series of "
                f"{expected}. {_LAYOUT}"
            )

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            block, window = out[down, across], float(self.window)
            if block.shape[0] > block.shape[1]:
                warp_distances(block.T, columns[across], rows[down], window)
            else:
                warp_distances(block, rows[down], columns[across], window)

        return fill

    def _scales(self, rows: Series, down: slice, columns: Series, across: slice) -> Floats | float:
        if self.scale is not None:
            return self._fixed_scale()
        spread = np.sqrt(rows.spreads[down, None] + columns.spreads[across])
        return np.maximum(spread / 4, np.finfo(float).tiny)

    def _pairs_per_block(self, rows: Series, columns: Series) -> float:
        cells = rows.lengths.mean() * columns.lengths.mean() * rows.values.shape[1]
        band = min(1, 2 * self.window + 0.05)
        return float(np.clip(_CELLS_PER_BLOCK / (1 + band * cells), _FEWEST_PAIRS, 2**20))


def _with_same_channels(arrays: list[Floats]) -> list[Floats]:
    """Check the channels. An empty series has whichever number the others have."""
    expected = next((array.shape[1] for array in arrays if len(array)), 1)
    for position, array in enumerate(arrays):
        if len(array) and array.shape[1] != expected:
            raise ValueError(
                f"The series at position {position} has {array.shape[1]} channels, and those "
                f"before it have {expected}. {_LAYOUT}"
            )
    shapes = {array.shape for array in arrays}
    if len(arrays) > 1 and len(shapes) == 1:
        steps, channels = shapes.pop()
        if 0 < steps < _FEW_STEPS and channels > 2 * steps:
            warn(f"These series are read as {channels} channels of {steps} steps. {_LAYOUT}")
    return [array.reshape(len(array), expected) for array in arrays]
