import inspect
import json
from functools import partial

import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

from pbsc import evaluation
from pbsc.evaluation import metric_names, score_predictions

evaluate = partial(evaluation.evaluate, folds=3, n_jobs=1)
TRAIN, TEST = np.arange(32), np.arange(32, 50)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "values", "n_least"),
    [
        (LogisticRegression(), [1, 2], 35),
        (LogisticRegression(), [3, 5, 8], 30),
        (SVC(), [0, 1], 30),
        (Ridge(), [0.5, 1.25, 2.5], 10),
    ],
    ids=repr,
)
def test_every_scorer_that_applies_equals_scikit_learns(problem, model, values, n_least):
    K = problem[0]
    y = np.array(values)[np.arange(50) % len(values)]
    model.fit(K[:32, :32], y[TRAIN])
    expected = {}
    for name in metrics.get_scorer_names():
        try:
            expected[name] = metrics.get_scorer(name)(model, K[32:, :32], y[TEST])
            metric_names(name, getattr(model, "classes_", None))
        except (AttributeError, TypeError, ValueError):
            expected.pop(name, None)
    assert len(expected) >= n_least
    found = evaluate(K, y, {"m": model}, partitions=[(TRAIN, TEST)], metrics=list(expected))
    found = json.loads(found.to_json())["methods"]["m"]["metrics"]
    means = [np.nan if entry["mean"] is None else entry["mean"] for entry in found.values()]
    np.testing.assert_allclose(means, list(expected.values()), rtol=1e-12)


def test_of_two_named_classes_the_second_is_positive(problem):
    K, y = problem
    found = evaluate(K, y, "pbsc-n,knn", partitions=2, metrics="roc_auc, average_precision,f1")
    for result in found.methods.values():
        for i, (_, test) in enumerate(found.partitions):
            true, chances = y[test] == "yes", result.probabilities[i][:, 1]
            expected = [
                metrics.roc_auc_score(true, chances),
                metrics.average_precision_score(true, chances),
                metrics.f1_score(y[test], result.predictions[i], pos_label="yes"),
            ]
            assert [values[i] for values in result.metrics.values()] == pytest.approx(expected)
    assert f"{result.metrics['f1'].mean():.4f}" in str(found)
    assert "the positive class is 'yes'" in str(found)


def test_a_test_part_may_lack_classes():
    pytest.importorskip("sklearn", "1.9", "before, average precision took two classes only")
    random = np.random.RandomState(0)
    classes, chances = np.array(list("abcde")), random.dirichlet(np.ones(5), 30)
    y = random.choice(classes[[0, 2, 3]], 30)
    names = ["roc_auc_ovr", "average_precision", "neg_log_loss", "roc_auc_ovo", "top_k_accuracy"]
    found = score_predictions(names, y, classes[chances.argmax(axis=1)], chances, classes)
    columns = [(y == classes[c], chances[:, c]) for c in (0, 2, 3)]
    assert list(found.values()) == pytest.approx(
        [
            np.mean([metrics.roc_auc_score(*column) for column in columns]),
            np.mean([metrics.average_precision_score(*column) for column in columns]),
            -metrics.log_loss(y, chances, labels=classes),
            metrics.roc_auc_score(y, chances, multi_class="ovo", labels=classes),
            metrics.top_k_accuracy_score(y, chances, labels=classes),
        ]
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_brier_score_survives_a_test_part_that_lacks_classes(n_classes):
    classes, y = np.arange(n_classes), np.arange(9) % (n_classes - 1)
    chances = np.random.RandomState(0).dirichlet(np.ones(n_classes), 9)
    if n_classes > 2 and "labels" not in inspect.signature(metrics.brier_score_loss).parameters:
        pytest.skip("needs a scikit-learn whose Brier score takes many classes")
    found = score_predictions("neg_brier_score", y, y, chances, classes)["neg_brier_score"]
    squares = np.square(chances - np.eye(n_classes)[y]).sum(axis=1).mean()
    assert -found == pytest.approx(squares / 2 if n_classes == 2 else squares)


def test_a_class_that_the_model_never_saw_is_an_error_and_has_no_column():
    y, predicted, chances = ["a", "b", "z", "z"], ["a", "b", "a", "b"], np.eye(2)[[0, 1, 0, 1]]
    found = score_predictions("accuracy,f1_macro,roc_auc", y, predicted, chances, ["a", "b"])
    assert found["accuracy"] == 0.5
    assert found["f1_macro"] == metrics.f1_score(y, predicted, average="macro")
    assert np.isnan(found["roc_auc"])


def test_what_is_not_defined_is_said(problem):
    K, y = problem
    partitions = [(TRAIN, TEST), (TRAIN, TEST[::2])]  # the second tests one class
    methods = {"svm": SVC(), "dummy": DummyClassifier()}
    found = evaluate(K, y, methods, partitions=partitions, metrics=["neg_log_loss", "roc_auc"])
    svm = found.to_dict()["methods"]["svm"]["metrics"]
    assert svm["neg_log_loss"]["mean"] is None
    assert svm["roc_auc"]["values"] == [svm["roc_auc"]["mean"], None]
    assert "neg_log_loss is not defined on all 2 partition(s): svm on 0" in str(found)
    assert "dummy never predicted 1 of the 2 classes that were tested: 'yes'" in str(found)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("f1", "not defined for 3 classes. Use f1_macro or f1_micro or f1_weighted"),
        ("roc_auc", "Use roc_auc_ovo or"),
        ("auc", "Did you mean 'roc_auc_ovr'"),
        ("mcc", "Did you mean 'matthews_corrcoef'"),
        ("r2", "not defined for 3 classes"),
        (metrics.f1_score, "takes the names"),
    ],
)
def test_a_bad_metric_is_refused_before_any_work(words, name, message):
    y = np.array(list("abc"))[np.arange(40) % 3]
    with pytest.raises(ValueError, match=message):
        evaluate(words[0], y, similarity=lambda a, b: pytest.fail("compared"), metrics=name)
