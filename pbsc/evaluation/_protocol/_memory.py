"""Which methods need the whole dense matrix, and whether there is room for it."""

from typing import Any

from pbsc._advice import Argument, Message
from pbsc._inputs import TrainingData
from pbsc._resources import memory_limit, require_memory
from pbsc.evaluation._protocol._methods import certifies, has_prototypes, is_ours
from pbsc.evaluation._protocol._partitions import Splits

_WORKING_COPIES = 3  # of the training matrix, unless the learner says otherwise


def streams(estimator: Any, data: TrainingData, splits: Splits) -> bool:
    """Whether it will need only a few columns of the matrix."""
    prototypes = estimator.prototypes if has_prototypes(estimator) else None
    if isinstance(prototypes, str):  # "auto"
        return _dense_bytes(estimator, data, splits) + _shared_bytes(data, splits) > memory_limit()
    return certifies(estimator) or prototypes is not None


def bytes_a_fit(estimator: Any, data: TrainingData | None, splits: Splits) -> float:
    """Return about how much one fit takes for dense matrices, or 0 if it needs none."""
    if data is None or streams(estimator, data, splits):
        return 0
    is_sparse = data.matrix is not None and data.matrix.is_sparse
    keeps_sparse = has_prototypes(estimator) or getattr(estimator, "_DECIDES_ON_SPARSE", False)
    return 0 if is_sparse and keeps_sparse else _dense_bytes(estimator, data, splits)


def require_room(name: str, estimator: Any, data: TrainingData | None, splits: Splits) -> None:
    """Refuse a method before any work is done, if its dense matrices cannot be held."""
    if data is None or not (n_bytes := bytes_a_fit(estimator, data, splits)):
        return
    way_out = (
        Message("Pass ", Argument("prototypes", "auto"), ", so that only some items vote.")
        if has_prototypes(estimator)
        else Message("Leave it out of ", Argument("methods"), ", or use fewer items.")
    )
    what = f"{name} works on a dense matrix, which for {data.shape[0]:,} items"
    require_memory(n_bytes + _shared_bytes(data, splits), what, way_out)


def _dense_bytes(estimator: Any, data: TrainingData, splits: Splits) -> float:
    n_train = max(len(train) for train, _ in splits.partitions)
    copies = getattr(estimator, "_WORKING_COPIES", _WORKING_COPIES) if is_ours(estimator) else 2
    return 8.0 * copies * n_train * (n_train if data.square else data.shape[1])


def _shared_bytes(data: TrainingData, splits: Splits) -> float:
    return 0 if data.items is None else 8.0 * data.shape[0] * len(splits.trained)
