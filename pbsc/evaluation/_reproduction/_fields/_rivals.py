"""What each field uses today. Every rival has scikit-learn's `fit` and `predict`."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from pbsc._types import Floats
from pbsc.evaluation._reproduction._fields._programs import mash_distances

_TREES = 500


class Nearest:
    """The label of the nearest training item, or the commonest label if none is nearer."""

    def __init__(self, distances: Callable[[Any, Any], Floats]) -> None:
        self.distances = distances

    def fit(self, X: Any, y: NDArray[Any]) -> Self:
        self.items, self.y = X, y
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        distances = self.distances(X, self.items)
        labels, counts = np.unique(self.y, return_counts=True)
        all_alike = np.ptp(distances, axis=1) == 0
        return np.where(all_alike, labels[counts.argmax()], self.y[distances.argmin(axis=1)])


def best_hit(seed: int) -> Nearest:
    return Nearest(lambda hits, _: -hits)


def nearest_by_mash(seed: int) -> Nearest:
    return Nearest(mash_distances)


def nearest_by_dtw(seed: int) -> Nearest:
    from dtaidistance.dtw import distance_fast

    return Nearest(lambda X, known: np.array([[distance_fast(a, b) for b in known] for a in X]))


class MiniRocketRidge:
    """A ridge classifier on MiniRocket's features. sktime's transformer fails in a `Pipeline`."""

    def __init__(self, seed: int) -> None:
        from sktime.transformations.panel.rocket import MiniRocket

        # Numba compiles on first use, which is no part of a fit's time.
        MiniRocket(84).fit_transform(np.eye(2, 16)[:, None])
        self.features = MiniRocket(random_state=seed)
        ridge = RidgeClassifierCV(alphas=np.logspace(-3, 3, 10))
        self.ridge = make_pipeline(StandardScaler(with_mean=False), ridge)

    def fit(self, X: Any, y: NDArray[Any]) -> Self:
        self.ridge.fit(self.features.fit_transform(np.array(X)[:, None]), y)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        return self.ridge.predict(self.features.transform(np.array(X)[:, None]))


def tfidf_svm(seed: int, n: tuple[int, int] = (2, 5), balanced: bool = False) -> Any:
    """Its tuned fit is the yardstick for time."""
    svm = LinearSVC(class_weight="balanced" if balanced else None, random_state=seed)
    search = GridSearchCV(
        svm, {"C": [0.1, 0.3, 1, 3, 10]}, scoring="f1_macro" if balanced else None
    )
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=n, sublinear_tf=True)
    return make_pipeline(tfidf, search)


def logistic_on_vectors(seed: int) -> Any:
    one_split = StratifiedShuffleSplit(1, test_size=0.2, random_state=seed)
    return GridSearchCV(LogisticRegression(max_iter=1000), {"C": [10, 100]}, cv=one_split)


def logistic_on_columns(seed: int) -> Any:
    import pandas as pd

    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(FunctionTransformer(pd.DataFrame), columns, LogisticRegression())


def forest_on_kmers(seed: int) -> Any:
    return _forest(CountVectorizer(analyzer="char", ngram_range=(1, 3), lowercase=False), seed)


def forest_on_morgan(seed: int) -> Any:
    return _forest(FunctionTransformer(_morgan_bits), seed)


def forest_on_mean_attributes(seed: int) -> Any:
    return _forest(FunctionTransformer(_mean_attributes), seed)


def _forest(features: Any, seed: int) -> Any:
    return make_pipeline(features, RandomForestClassifier(_TREES, random_state=seed))


def _morgan_bits(smiles: Sequence[str]) -> NDArray[Any]:
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    morgan = GetMorganGenerator(radius=2, fpSize=2048)
    with rdBase.BlockLogs():
        return np.array([morgan.GetFingerprintAsNumPy(Chem.MolFromSmiles(one)) for one in smiles])


def _mean_attributes(graphs: Sequence[Any]) -> Floats:
    return np.array([np.mean([a for _, a in g.nodes(data="attributes")], axis=0) for g in graphs])
