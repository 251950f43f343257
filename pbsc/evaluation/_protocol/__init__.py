"""Every method on the same partitions, and the statistics of the results."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.evaluation._protocol._comparison import Comparison, versions
    from pbsc.evaluation._protocol._diagnostics import (
        MAX_ITEMS,
        Diagnostics,
        diagnose,
        square_sample,
    )
    from pbsc.evaluation._protocol._feeds import ProtocolData, some_of
    from pbsc.evaluation._protocol._method_result import (
        MethodResult,
        describe_settings,
        usual_settings,
    )
    from pbsc.evaluation._protocol._methods import (
        CLASSIFIERS,
        REGRESSORS,
        build_methods,
        method_names,
    )
    from pbsc.evaluation._protocol._metrics import metric_names, positive_class, score_predictions
    from pbsc.evaluation._protocol._plan import (
        is_continuous,
        make_plan,
        real_targets,
        run_plan,
        sample_to_draw,
        seed_of,
    )
    from pbsc.evaluation._protocol._statistics import SignTest, sign_test

__getattr__ = import_on_use(__name__)
