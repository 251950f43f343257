"""What a fitted vote can say of itself: certificates, its posterior and explanations."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.estimators._vote._certify import certificates_that_hold
    from pbsc.estimators._vote._classifier import VoteClassifier
    from pbsc.estimators._vote._explanation import Contribution, Explanation
    from pbsc.estimators._vote._posterior import Posterior, Voters
    from pbsc.estimators._vote._record import FitRecord

__getattr__ = import_on_use(__name__)
