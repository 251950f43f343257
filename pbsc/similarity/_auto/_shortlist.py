"""From the table to the measures that suit these items, and that can be afforded."""

import importlib.util
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._advice import Argument, Message, warn
from pbsc.similarity._auto._costs import FREE_SECONDS_A_PAIR, seconds
from pbsc.similarity._auto._profile import Profile, profile
from pbsc.similarity._auto._table import AUTO_KINDS, TABLE, Candidate
from pbsc.similarity._base import Similarity
from pbsc.similarity._distances import DistanceSimilarity
from pbsc.similarity._molecules import are_smiles
from pbsc.similarity._registry import get

_EXPONENTS = range(-64, 64)  # of the scales that a certificate pays for
_SMILES_TRIED = 50
# The kinds that samples from one source could be taken for. A certificate pays for all of them.
_FAMILIES = (
    ("text", "string", "dna", "protein"),
    ("molecule",),
    ("graph",),
    ("set", "vector"),
    ("series",),
)


@dataclass
class Shortlist:
    """Measures to try, the most promising first."""

    measures: list[Similarity] = field(default_factory=list)
    one_strand: list[Similarity] = field(default_factory=list)  # for DNA whose strand matters
    left_out: dict[str, str] = field(default_factory=dict)  # a measure's name, and why
    kinds: tuple[str, ...] | None = None  # whose tables hold them; None if a scale is in none

    def count(self, n_powers: int, folded: bool) -> int | None:
        """Return how many measures and powers, fixed in advance, items of this type could get.

        With `folded`, `with_power` turns the powers of a scaled measure into more scales.
        """
        if self.kinds is None:
            return None
        scaled = len(_EXPONENTS) + n_powers - 1 if folded else len(_EXPONENTS) * n_powers
        candidates = {candidate for kind in self.kinds for candidate in TABLE[kind]}
        return sum((1 + one.strands) * (scaled if one.scaled else n_powers) for one in candidates)


def shortlist(items: Any, auto: str = "auto", n_voters: int | None = None) -> Shortlist:
    """Return the candidates of "auto" or "auto:KIND" for what `as_items` gave.

    Each item will be compared with `n_voters` others, or by default with all.
    """
    told = _kind_in(auto)
    if len(items) == 0:
        raise ValueError(Message(Argument("similarity", auto), " needs at least one item."))
    found, described = Shortlist(), profile(items, told)
    if described.kind == "molecule" and not importlib.util.find_spec("rdkit"):
        found.left_out["morgan"] = "it needs RDKit: pip install 'pbsc-learn[chem]'"
        warn(f"The SMILES are compared as strings, and not by morgan: {found.left_out['morgan']}.")
        described = profile(items, "text")
    elif not told and _look_like_smiles(described):
        hint = Argument("similarity", "auto:molecule")
        found.left_out["morgan"] = Message("the strings look like SMILES; if they are, pass ", hint)
    elif "integers" in described.traits:
        hint = Argument("similarity", "auto:series")
        found.left_out["dtw"] = Message("the integers are read as tokens; for series, pass ", hint)
    found.kinds = next((kinds for kinds in _FAMILIES if described.kind in kinds), None)
    n_pairs = len(items) * min(len(items) / 2, n_voters or math.inf)
    for candidate in TABLE[described.kind]:
        if not candidate.when or candidate.when in described.traits:
            _add(found, candidate, described, items, n_pairs)
    return found


def with_power(measure: Any, power: float) -> Similarity:
    """Return a candidate to this power, which for exp(-d / scale) is just another scale."""
    if power == 1:
        return measure
    if measure.name == "rbf":
        return measure._copy(gamma=measure.gamma * power)
    if isinstance(measure, DistanceSimilarity):
        return measure._copy(scale=measure.scale / power)
    return get("power", measure=measure, power=power)


def _kind_in(auto: str) -> str:
    _, colon, kind = auto.partition(":")
    if colon and kind not in AUTO_KINDS:
        known = ", ".join(AUTO_KINDS)
        advice = f' is not valid. After "auto:" comes one of {known}.'
        raise ValueError(Message(Argument("similarity", auto), advice))
    return kind


def _look_like_smiles(described: Profile) -> bool:
    if described.kind != "string":
        return False
    tried = described.sample[:: 1 + len(described.sample) // _SMILES_TRIED]
    # The first test spares other strings the import of RDKit.
    has_marks = sum("(" in text or "=" in text for text in tried) > len(tried) / 2
    return has_marks and sum(are_smiles(tried)) >= 0.8 * len(tried)


def _add(
    found: Shortlist, candidate: Candidate, described: Profile, items: Any, n_pairs: float
) -> None:
    plain = get(candidate.name, **candidate.options)
    twin = plain._copy(both_strands=True) if candidate.strands else plain
    needed = seconds(twin, described.sizes, len(items), n_pairs)
    if needed > (allowed := max(candidate.budget, n_pairs * FREE_SECONDS_A_PAIR)):
        found.left_out[str(plain)] = (
            f"it would take about {_two_digits(needed)} s on one core, and may take "
            f"{_two_digits(allowed)} s; to try it anyway, name it"
        )
        return
    if candidate.scaled:
        exponent = round(math.log2(_scale(plain, candidate.scaled, described.sample)))
        twin = plain = plain._copy(**{candidate.scaled: 2.0**exponent})
        found.kinds = found.kinds if exponent in _EXPONENTS else None
    elif plain._learns:
        twin = plain = plain._fitted(items)
    if described.kind == "dna":
        found.one_strand.append(plain)
    if described.kind != "dna" or candidate.strands:
        found.measures.append(twin)


def _scale(measure: Similarity, option: str, sample: Any) -> float:
    """Return the value at which a typical pair has exp(-1/2), in the middle of what powers give."""
    if option == "scale":
        fitted: Any = measure._copy(scale="median")._fitted(sample)
        return 2 * float(fitted.scale)
    with np.errstate(all="ignore"):
        if sparse.issparse(sample):
            spread = sample.power(2).sum() / len(sample) - np.square(sample.mean(axis=0)).sum()
        else:
            spread = sample.var(axis=0).sum()
        gamma = 0.25 / spread
    return float(gamma) if 1e-300 < gamma < 1e300 else 1.0


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.0f}"
