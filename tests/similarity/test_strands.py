"""`both_strands`: an item and its reverse complement are the same."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import bags
from naive.laws import check_laws
from numpy.testing import assert_array_equal

from pbsc.similarity import get, names, pairwise

PAIRS = dict(zip("ACGTRYKMBVDH^$", "TGCAYRMKVBHD$^", strict=True))
STRINGS = st.lists(st.text("ACGTacguRN", max_size=10), min_size=1, max_size=4)
STRANDED = [name for name in names() if "both_strands" in get(name).get_params()]


def read(text):
    return text.upper().replace("U", "T")


def turned(text):
    return "".join(PAIRS.get(letter, letter) for letter in reversed(read(text)))


def canonical(grams):
    return Counter(min(gram, turned(gram)) for gram in grams)


def grams_of(text, n, pad=False):
    found = bags.ngrams(f"^{read(text)}$" if pad else read(text), n)
    return ["".join(gram) for gram in found.elements()]


@given(STRINGS, st.sampled_from([1, 2, 4, (1, 3)]), st.booleans())
def test_spectrum_counts_canonical_ngrams(strings, n, pad):
    check_laws(
        get("spectrum", n=n, pad=pad, both_strands=True),
        strings,
        lambda *pair: bags.cosine(*(canonical(grams_of(x, n, pad)) for x in pair)),
    )


@given(STRINGS, st.sampled_from([*bags.SET_FORMULAS]), st.booleans())
def test_set_measures_count_canonical_ngrams(strings, name, weighted):
    check_laws(
        get(name, weighted=weighted, both_strands=True),
        strings,
        lambda *pair: bags.set_measure(name, *(canonical(grams_of(x, 3)) for x in pair), weighted),
    )


@given(STRINGS)
def test_mismatch_counts_canonical_variants(strings):
    def variants(text):
        for gram in grams_of(text, 3):
            yield gram
            for at, letter in itertools.product(range(3), "ACGT") if len(gram) == 3 else ():
                if letter != gram[at]:
                    yield gram[:at] + letter + gram[at + 1 :]

    measure = get("mismatch", n=3, both_strands=True)
    check_laws(measure, strings, lambda *two: bags.cosine(*(canonical(variants(x)) for x in two)))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("smith_waterman", {"matrix": "dna"}),
        ("smith_waterman", {}),
        ("needleman_wunsch", {"matrix": "dna"}),
        ("weighted_degree", {"signed": True}),
        ("levenshtein", {}),
        ("levenshtein", {"insert": 2}),
        ("hamming", {}),
    ],
)
@settings(max_examples=10)
@given(st.lists(st.text("ACGTacguRYKMBVDHSWN", max_size=10), min_size=1, max_size=3))
def test_whole_strings_take_the_best_of_the_strands(name, options, strings):
    f = get(name, **options)
    check_laws(
        get(name, both_strands=True, **options),
        strings,
        lambda a, b: max(f(x(a), y(b)) for x in (read, turned) for y in (read, turned)),
    )


@pytest.mark.parametrize("name", STRANDED)
def test_turning_any_items_round_changes_nothing(name):
    rng = np.random.default_rng(0)
    strings = ["".join(rng.choice([*"ACGT"], rng.integers(0, 40))) for _ in range(70)]
    mixed = [turned(text) if rng.random() < 0.5 else text for text in strings]
    measure = get(name, both_strands=True)
    assert_array_equal(pairwise(mixed, strings, measure), pairwise(strings, similarity=measure))


def test_what_is_no_dna_is_refused():
    with pytest.raises(ValueError, match="unit must be"):
        get("spectrum", unit="word", both_strands=True)
    with pytest.raises(ValueError, match='"dna" under both_strands'):
        get("mismatch", alphabet="protein", both_strands=True)
    for items in [{1}], np.eye(2):
        with pytest.raises(TypeError, match="compares strings"):
            pairwise(items, similarity=get("jaccard", both_strands=True))
