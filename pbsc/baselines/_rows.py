"""Rows of similarities as features: their kernels, whole and for each fold."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from pbsc._advice import Argument, Message
from pbsc._learning import Task
from pbsc._resources import require_memory
from pbsc._types import Floats
from pbsc.baselines._margin import FoldData, block_of, remade_if_large


class CentredRows:
    """Centring leaves the SVM as it is, and saves the digits of libsvm's float32 cache."""

    def __init__(self, K: Floats) -> None:
        self.K, self.centre = K, K.mean(axis=0)
        self.features = K - self.centre

    @cached_property
    def products(self) -> Floats:
        require_memory(
            16 * len(self.K) ** 2 + 2 * self.K.nbytes,
            f"An SVM on {len(self.K):,} rows of similarities",
            Message("Use fewer items, or ", Argument("penalty", "l1"), ", which needs less."),
        )
        return self.features @ self.features.T

    def kernel(self, gamma: float | None) -> Floats:
        norms = self.products.diagonal()
        return self.products if gamma is None else rbf(self.products, norms, norms, gamma)

    def kernel_folds(self, task: Task, gamma: float | None) -> Callable[[int], FoldData]:
        """Return each fold's kernel: the rows' products, less the held-out items' columns."""
        products = self.products

        def make(index: int) -> FoldData:
            train, held = task.folds[index]
            rows, n_train = np.concatenate([train, held]), len(train)
            gram, norms = block_of(products, rows, train), products.diagonal()[rows]
            others = np.delete(np.arange(len(products)), train)
            if task.square and len(others):
                absent = block_of(self.features, rows, others)
                # In place, on the transposes, which are in the order that BLAS wants.
                gram = blas.dgemm(
                    -1.0, absent[:n_train].T, absent.T, 1.0, gram.T, trans_a=True, overwrite_c=True
                ).T
                norms -= (absent**2).sum(axis=1)
            if gamma is not None:
                gram = rbf(gram, norms, norms[:n_train], gamma)
            return FoldData(gram[:n_train], task.y[train], task.weights[train], gram[n_train:])

        return remade_if_large(make, products.nbytes * len(task.folds))

    def feature_folds(self, task: Task) -> Callable[[int], FoldData]:
        def make(index: int) -> FoldData:
            train, _ = fold = task.folds[index]
            features, held = task.split(self.K, fold)
            centre = features.mean(axis=0)
            return FoldData(features - centre, task.y[train], task.weights[train], held - centre)

        return make


def rbf(products: Floats, row_norms: Floats, column_norms: Floats, gamma: float) -> Floats:
    result = 2 * products
    result -= np.add.outer(row_norms, column_norms)
    result *= gamma
    return np.exp(result, out=result)
