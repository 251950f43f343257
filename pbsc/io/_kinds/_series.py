"""The last step of every reader of time series: padding, gaps and shape."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import warn
from pbsc._types import Floats
from pbsc.io._data import Data, NamedMatrix
from pbsc.io._messages import listed, shown


def series_data(
    padded: Iterable[Floats], ids: list[str] | None, target: NDArray[Any] | None
) -> Data:
    """Each series is 1-D or (channels, time), and is not finite where a value is missing."""
    series, with_gaps = [], []
    for number, values in enumerate(padded):
        name = ids[number] if ids else number + 1
        channels = np.atleast_2d(values)
        known = np.isfinite(channels)
        if not known.any(axis=1).all():
            raise ValueError(f"Series {shown(name)} has a channel without values. Remove it.")
        length = np.flatnonzero(known.any(axis=0))[-1] + 1
        channels, known = channels[:, :length].copy(), known[:, :length]
        if not known.all():
            with_gaps.append(name)
            for channel, at in zip(channels, known, strict=True):
                channel[:] = np.interp(np.arange(length), np.flatnonzero(at), channel[at])
        series.append(channels[0] if len(channels) == 1 else channels)
    if with_gaps:
        warn(f"Missing values are interpolated linearly, in series {listed(with_gaps)}.")
    if len({one.shape for one in series}) != 1 or series[0].ndim > 1:
        return Data(series, "series", ids, target)
    table = np.array(series)
    return Data(table if ids is None else NamedMatrix(table, ids, None), "series", ids, target)
