"""Classify strings, graphs, sets or pairwise scores, from any bounded similarity."""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

# At the repository's root the source folder hides the installed one, which holds the binaries.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "0.2.0"
__all__ = ["PBSCA", "PBSCN", "RVC", "RVR", "SparsePBSC", "linked_groups", "load", "save"]

if TYPE_CHECKING:
    from pbsc._learning import linked_groups
    from pbsc.estimators import PBSCA, PBSCN, RVC, RVR, SparsePBSC
    from pbsc.io import load, save

_SUBPACKAGES = ("baselines", "bounds", "datasets", "estimators", "evaluation", "io", "similarity")
_HOMES = {"linked_groups": "_learning", "load": "io", "save": "io"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `pbsc --help` does not wait for scikit-learn.
    if name in _SUBPACKAGES:
        return importlib.import_module(f"pbsc.{name}")
    if name in __all__:
        home = _HOMES.get(name, "estimators")
        return getattr(importlib.import_module(f"pbsc.{home}"), name)
    raise AttributeError(f"module 'pbsc' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES, "__version__"]
