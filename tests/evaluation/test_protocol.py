import json
import warnings
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from pbsc import PBSCA, SparsePBSC, evaluation
from pbsc._learning import _task
from pbsc.baselines import SimilarityKNN
from pbsc.evaluation import method_names
from pbsc.similarity import get, pairwise

evaluate = partial(evaluation.evaluate, partitions=2, folds=3, n_jobs=1)
SPLIT = np.arange(36), np.arange(36, 50)


def assert_same_fits(first, second):
    for ours, theirs in zip(first.methods.values(), second.methods.values(), strict=True):
        assert ours.settings == theirs.settings
        np.testing.assert_array_equal(ours.predictions, theirs.predictions)
        np.testing.assert_array_equal(ours.probabilities, theirs.probabilities)


def test_test_labels_and_the_test_block_cannot_affect_a_fit(problem):
    K, y = problem
    test = SPLIT[1]
    other_K, other_y = K.copy(), y.copy()
    other_K[:, test] = 1000  # train x test too; it would change the scale if anything saw it
    other_y[test] = np.where(y[test] == "yes", "no", "yes")
    clean, spoilt = (
        evaluate(K, y, partitions=[SPLIT]),
        evaluate(other_K, other_y, partitions=[SPLIT]),
    )
    assert list(clean.methods) == ["pbsc-a", "pbsc-n", "svm-features", "knn"]
    assert_same_fits(clean, spoilt)
    assert spoilt.methods["pbsc-a"].mean == pytest.approx(1 - clean.methods["pbsc-a"].mean)


def test_scores_equal_those_of_a_fit_by_hand(problem):
    (K, y), (train, test) = problem, SPLIT
    model = PBSCA(cv=KFold(3))
    result = evaluate(K, y, [model], partitions=[SPLIT]).methods["PBSCA"]
    assert not hasattr(model, "coef_")
    model.fit(K[np.ix_(train, train)], y[train])
    rows = K[np.ix_(test, train)]
    found, chances = model.predict(rows), model.predict_proba(rows)
    assert result.mean == pytest.approx(metrics.zero_one_loss(y[test], found))
    assert 1 - result.balanced_errors[0] == pytest.approx(
        metrics.balanced_accuracy_score(y[test], found)
    )
    assert result.log_losses[0] == pytest.approx(metrics.log_loss(y[test], chances))
    assert (result.settings[0]["q"], result.items_kept[0]) == (model.q_, 36)


def test_all_methods_get_the_same_folds(problem, monkeypatch):
    seen, make_folds = Counter(), _task.make_folds

    def spy(*arguments):
        folds = make_folds(*arguments)
        seen[tuple(tuple(held) for _, held in folds)] += 1
        return folds

    monkeypatch.setattr(_task, "make_folds", spy)
    evaluate(*problem, ["knn", "svm-features", GridSearchCV(SVC(), {"C": [1]})], folds=10)
    assert list(seen.values()) == [3, 3]
    assert {len(folds) for folds in seen} == {10}


def test_drawn_partitions_are_disjoint_seeded_and_train_on_every_class(problem):
    K, y = problem
    y = np.where(np.arange(50) == 7, "rare", y)
    pairs = evaluate(K, y, "linear", partitions=20).partitions
    for train, test in pairs:
        assert (len(test), sorted([*train, *test])) == (10, list(range(50)))
        assert 7 in train
    assert len({tuple(test) for _, test in pairs}) == 20
    assert (evaluate(K, y, "linear").partitions[1][1] == pairs[1][1]).all()
    assert (evaluate(K, y, "linear", random_state=1).partitions[1][1] != pairs[1][1]).any()


def test_processes_and_threads_change_nothing(problem):
    methods = ["pbsc-a", "knn", RandomForestClassifier(3)]
    for count in (1, 2):
        run = partial(evaluate, *problem, methods, partitions=count)
        assert_same_fits(run(), run(n_jobs=2))


def test_a_cluster_changes_nothing(words):
    distributed = pytest.importorskip("dask.distributed")
    run = partial(evaluate, *words, "pbsc-a,knn", ["levenshtein", "spectrum"])
    # Workers in this process start at once, and still get their tasks pickled over a socket.
    options = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, processes=False, **options
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        assert_same_fits(run(), run(client=client))
        assert cluster.workers[0].state.executed_count >= 4


def test_rows_columns_and_labels_are_matched_by_id(problem):
    K, y = problem
    ids = [f"item{i:02}" for i in range(50)]
    frame, labels = pd.DataFrame(K, ids, ids), pd.Series(y, ids)
    shuffled = frame.sample(frac=1, random_state=1).sample(frac=1, random_state=2, axis=1)
    run = partial(evaluate, methods="pbsc-a,knn")
    assert_same_fits(run(K, y), run(shuffled, labels[::-1]))
    by_position = run(sparse.csr_array(K), y, partitions=[(np.arange(50) < 36, SPLIT[1])])
    assert_same_fits(by_position, run(shuffled, labels, partitions=[(ids[:36], ids[36:])]))
    with pytest.raises(ValueError, match="item49"):
        run(frame, labels[:-1])


def test_items_give_the_fits_of_their_matrix(words):
    items, y = words
    measure = get("containment", n=2)
    direct = evaluate(items, y, "pbsc-a", measure).methods["pbsc-a"]
    matrix = evaluate(pairwise(items, similarity=measure), y, "pbsc-a").methods["pbsc-a"]
    np.testing.assert_array_equal(direct.probabilities, matrix.probabilities)
    assert direct.settings[0]["similarity"] == "containment(n=2)"


def test_each_pair_is_compared_once_and_each_method_chooses(words):
    items, y = words
    calls = Counter()

    def ending(a, b):
        calls[a, b] += 1
        return float(a[-2:] == b[-2:])

    def beginning(a, b):
        return float(a[0] == b[0])

    found = evaluate(items, y, ["pbsc-a", "knn", LogisticRegression()], [beginning, ending])
    assert set(calls.values()) == {1}
    for result in found.methods.values():
        assert result.mean == 0
        assert all("ending" in settings["similarity"] for settings in result.settings)


def test_estimators_may_bring_their_own_view_of_the_items(words):
    pipeline = make_pipeline(CountVectorizer(analyzer="char", ngram_range=(2, 3)), SVC())
    methods = {"text": pipeline, "own": SimilarityKNN(similarity="lcs"), "shared": "knn"}
    found = evaluate(*words, methods, "levenshtein").methods
    chosen = [result.settings[0].get("similarity") for result in found.values()]
    assert chosen == [None, "lcs", "levenshtein"]
    assert found["text"].mean < 0.2
    assert found["text"].log_losses is None


def test_distances_features_and_prototypes(problem, words):
    K, y = problem
    assert evaluate(1 - K, y, "knn", "distance").methods["knn"].mean < 0.45
    assert evaluate(K[:, :9], y, "pbsc-a", "features").methods["pbsc-a"].items_kept[0] == 9
    found = evaluate(*words, "pbsc-a", "levenshtein", prototypes=6)
    assert found.methods["pbsc-a"].items_kept.tolist() == [6, 6]


def test_the_default_methods_suit_features(problem):
    K, y = problem
    found = evaluate(K[:, :9], y, similarity="features", partitions=1)
    assert list(found.methods) == ["pbsc-a", "pbsc-n", "svm-features"]
    assert list(evaluate(K[:, :9], K[:, 9], similarity="features").methods) == ["rvm"]


def test_a_foreign_estimator_never_gets_its_matrix_upside_down(problem):
    K, y = problem
    knn, svm = KNeighborsClassifier(metric="precomputed"), SVC(kernel="precomputed")
    for method in knn, GridSearchCV(knn, {"n_neighbors": [1]}):
        with pytest.raises(ValueError, match="needs distances"):
            evaluate(K, y, [method])
    with pytest.raises(ValueError, match="needs similarities"):
        evaluate(K.max() - K, y, [svm], "distance")
    methods = {"theirs": knn, "ours": SimilarityKNN(n_neighbors=5)}
    found = evaluate(K.max() - K, y, methods, "distance").methods
    np.testing.assert_array_equal(found["theirs"].predictions, found["ours"].predictions)


def test_support_vectors_count_as_kept_only_if_the_other_columns_are_not_needed(problem):
    (K, y), (train, _) = problem, SPLIT
    methods = {"kernel": SVC(kernel="precomputed"), "rows": SVC()}
    found = evaluate(K, y, methods, partitions=[SPLIT]).methods
    model = methods["kernel"].fit(K[np.ix_(train, train)], y[train])
    assert found["kernel"].items_kept.tolist() == [len(model.support_)]
    assert found["rows"].items_kept is None


def test_every_named_classifier_runs(words):
    names = [name for name in method_names() if name not in ("svr", "rvr")]
    found = evaluate(*words, names, "spectrum", partitions=1, folds=2).methods
    assert all(result.mean < 0.4 for result in found.values())
    assert [name for name in names if found[name].bounds is not None] == ["sparse-pbsc"]


def test_regression():
    x = np.linspace(-3, 3, 50)
    K, y = np.exp(-np.square(x[:, None] - x)), np.sin(x)
    found = evaluate(K, y)
    assert list(found.methods) == ["svr", "rvm"]
    result, test = found.methods["svr"], found.partitions[0][1]
    expected = metrics.root_mean_squared_error(y[test], result.predictions[0])
    assert result.errors[0] == pytest.approx(expected)
    assert expected < 0.1
    assert "RMSE" in str(found)
    assert evaluate(K, np.round(9 * y).astype(int), [Ridge()]).classes is None


def test_a_warning_is_shown_once(problem):
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = evaluate(*problem, "svm,knn", partitions=3)
    assert [str(warning.message) for warning in caught] == found.warnings
    assert sum("symmetr" in text and text.startswith("svm: ") for text in found.warnings) == 1


def test_json_is_strict_and_progress_goes_to_stderr(words, capsys):
    found = evaluate(*words, "svm-hard,knn", "spectrum", verbose=1)
    content = json.loads(found.to_json(), parse_constant=pytest.fail)
    hard = content["methods"]["svm-hard"]
    assert hard["settings"][0]["C"] == "inf"
    assert (hard["mean"], hard["std"]) == (np.mean(hard["errors"]), np.std(hard["errors"], ddof=1))
    assert "Partitions overlap" in str(found)
    out, err = capsys.readouterr()
    assert not out
    assert "knn" in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "pbsca"}, "Did you mean 'pbsc-a'"),
        ({"methods": []}, "empty"),
        ({"methods": [SVC]}, "instance"),
        ({"methods": "knn,svr"}, "svr is a regressor"),
        ({"methods": "svr"}, "finite number"),
        ({"partitions": 0}, "partitions=0"),
        ({"partitions": [([0, 1, 2], [2, 3])]}, "item 2 twice"),
        ({"partitions": [([0, 1], [50])]}, "from 0 to 49"),
        ({"partitions": [([0, 1], [])]}, "at least one"),
        ({"test_size": 49}, "too few"),
        ({"folds": 1}, "folds=1"),
        ({"random_state": -1}, "seed"),
        ({"methods": "knn", "prototypes": 5}, "takes prototypes"),
        ({"report": "no/such/folder.html"}, "folder that exists"),
    ],
)
def test_mistakes_are_named(problem, options, message):
    with pytest.raises((ValueError, TypeError, OSError), match=message):
        evaluate(*problem, **options)


def test_nan_is_named_by_its_place_in_the_whole_matrix(problem):
    K = problem[0].copy()
    K[48, 31] = np.nan
    with pytest.raises(ValueError, match="row 48, column 31"):
        evaluate(K, problem[1])


def test_the_bound_is_the_models_own_or_absent(words, problem):
    items, y = words
    split = np.arange(30), np.arange(30, 40)
    found = evaluate(items, y, "sparse-pbsc,knn", "auto", partitions=[split]).methods["sparse-pbsc"]
    model = SparsePBSC(
        "auto", random_state=int(np.random.SeedSequence([0, 0]).generate_state(1)[0])
    ).fit(items[:30], y[:30])
    assert found.bounds[0] == model.certificate("compression").bound
    assert found.items_kept[0] == len(model.support_)
    rescaled = evaluate(5 * problem[0], problem[1], "sparse-pbsc")
    assert rescaled.methods["sparse-pbsc"].bounds is None
