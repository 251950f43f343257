"""A user's own subclass of `Similarity`."""

import warnings
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from naive.laws import check_laws
from numpy.testing import assert_array_equal

import pbsc
from pbsc.similarity import Similarity, get, pairwise

WORDS = [stem + end for stem in ("walk", "jump", "cook", "lift", "play") for end in ("ed", "ing")]
TENSES = ["past", "present"] * 5


class SameEnd(Similarity):
    def __init__(self, length=2):
        self.length = length

    def compare(self, item, training_item):
        return item[-self.length :] == training_item[-self.length :]


class SharedLetters(Similarity):
    symmetric = psd = True

    def prepare(self, item):
        return set(item)

    def compare(self, item, training_item):
        return len(item & training_item) / len(item | training_item)


class Nearness(Similarity):
    def compare(self, item, training_item):
        raise AssertionError("compare_many should be used")

    def compare_many(self, items, training_items):
        return 1 / (1 + np.abs(np.subtract.outer(items, training_items)))


def test_each_way_to_write_one_gives_its_definition():
    check_laws(SameEnd(3), WORDS, lambda a, b: a[-3:] == b[-3:])
    check_laws(SharedLetters(), WORDS, get("jaccard", n=1))
    check_laws(Nearness(), [0, 1, 5], lambda a, b: 1 / (1 + abs(a - b)))


def test_options_give_the_label_and_equality():
    assert (str(SameEnd()), str(SameEnd(3))) == ("SameEnd", "SameEnd(length=3)")
    assert SameEnd(3) == SameEnd(length=3) != SameEnd()


def test_items_are_prepared_once_and_a_symmetric_pair_is_compared_once():
    calls = Counter()

    class Counting(SharedLetters):
        def prepare(self, item):
            calls["prepare"] += 1
            return super().prepare(item)

        def compare(self, item, training_item):
            calls["compare"] += 1
            return super().compare(item, training_item)

    pairwise(WORDS, similarity=Counting())
    assert calls == {"prepare": 10, "compare": 55}


@pytest.mark.parametrize("learner", [pbsc.PBSCA, pbsc.PBSCN, pbsc.SparsePBSC, pbsc.RVC])
@pytest.mark.filterwarnings("ignore:.*no similarity to any training item")
@pytest.mark.parametrize("blended", [False, True])
def test_it_fits_saves_and_loads(learner, blended, tmp_path):
    measure = get("blend", measures=[SameEnd(), "lcs"]) if blended else SameEnd()
    model = learner(similarity=measure).fit(WORDS, TENSES)
    assert list(model.predict(["mended", "singing"])) == ["past", "present"]
    pbsc.save(model, tmp_path / "model")
    with pytest.raises(ValueError, match=r"similarity=SameEnd\(\.\.\.\)"):
        pbsc.load(tmp_path / "model")
    with warnings.catch_warnings(action="error"):
        loaded = pbsc.load(tmp_path / "model", similarity=measure)
    assert_array_equal(loaded.decision_function(WORDS), model.decision_function(WORDS))


def test_it_may_be_a_dataclass():
    @dataclass
    class Ending(SameEnd):
        length: int = 2

    assert pbsc.PBSCN([Ending(), Ending()]).fit(WORDS, TENSES).similarity_ == Ending()


def test_a_method_that_a_built_in_measure_would_ignore_is_refused():
    with pytest.raises(TypeError, match=r"Caseless\.prepare would never be called"):
        type("Caseless", (type(get("lcs")),), {"prepare": lambda self, item: item.lower()})


def test_what_is_left_out_is_named():
    class NoCompare(Similarity):
        symmetric = psd = True

    class Forgetful(SameEnd):
        def __init__(self, size=2):
            self.length = size

    with pytest.raises(TypeError, match=r"abstract method.*compare"):
        NoCompare()
    with pytest.raises(TypeError, match=r"self\.size = size"):
        pairwise(WORDS, similarity=Forgetful())
    with pytest.raises(TypeError, match=r"such as SameEnd\(\)"):
        pairwise(WORDS, similarity=SameEnd)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"compare": lambda self, a, b: 2 * (a > b)}, r"returned 2 for item 1 \('b'\) and train"),
        ({"prepare": lambda self, a: {"a": "a"}[a]}, r"raised KeyError on item 1 \('b'\)"),
        ({"compare_many": lambda self, a, b: [0, 0]}, r"the shape \(2,\) for 2 items"),
        ({"compare_many": lambda self, a, b: [[1, np.nan], [0, 1]]}, r"nan for item 0.*item 1"),
    ],
)
def test_faults_in_its_code_name_the_items(methods, message):
    with pytest.raises(ValueError, match=message):
        pairwise(["a", "b"], similarity=type("Faulty", (SameEnd,), methods)())


def test_its_own_option_called_signed_is_left_to_it():
    class Signed(Similarity):
        def __init__(self, signed=True):
            self.signed = signed

        def compare(self, item, training_item):
            return 1 if item == training_item else -self.signed

    assert Signed()("a", "b") == -1


def test_a_distance_in_place_of_a_similarity_warns():
    def unlike(a, b):
        return a[-1] != b[-1]

    reversed_class = type("Unlike", (Similarity,), {"compare": lambda self, a, b: unlike(a, b)})
    for measure in unlike, get("callable", function=unlike, signed=True), reversed_class():
        with pytest.warns(UserWarning, match="(?i)unlike gives 0 for equal.*wrong way round"):
            pairwise(WORDS, similarity=measure)
    with pytest.warns(UserWarning, match="wrong way round"):
        pairwise(WORDS, WORDS[:4], unlike)
    with pytest.warns(UserWarning, match="wrong way round"):
        pairwise(np.eye(3), np.eye(3)[1:], unlike)
    with warnings.catch_warnings(action="error"):
        pairwise(WORDS, similarity=lambda a, b: 0)
        pairwise(range(4), similarity=lambda a, b: np.sign(a - b))


def test_an_option_may_be_a_table():
    class Looked(Similarity):
        def __init__(self, table=None):
            self.table = table

        def compare(self, item, training_item):
            return self.table.loc[item, training_item]

    table = pd.DataFrame([[1, 0.2], [0.4, 1]], index=[*"ab"], columns=[*"ab"])
    assert_array_equal(pairwise(["a", "b"], similarity=Looked(table)), table)
    assert Looked(table) == Looked(table) != Looked(table / 2)
