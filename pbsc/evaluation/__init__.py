"""Fair comparisons of methods, their plots, and the published tables run again."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.evaluation._evaluate import Evaluation, evaluate
    from pbsc.evaluation._protocol import (
        CLASSIFIERS,
        MAX_ITEMS,
        REGRESSORS,
        Diagnostics,
        MethodResult,
        SignTest,
        build_methods,
        diagnose,
        is_continuous,
        method_names,
        metric_names,
        real_targets,
        score_predictions,
        sign_test,
        some_of,
    )
    from pbsc.evaluation._reports import (
        plot_asymmetry,
        plot_calibration,
        plot_confusion,
        plot_errors,
        plot_matrix,
        plot_path,
        plot_precision_recall,
        plot_predictions,
        plot_roc,
        plot_spectrum,
        require_matplotlib,
    )
    from pbsc.evaluation._reproduction import TABLE_NAMES, Reproduction, reproduce
    from pbsc.evaluation._text import to_json

__all__ = [
    "Diagnostics",
    "Evaluation",
    "MethodResult",
    "Reproduction",
    "SignTest",
    "diagnose",
    "evaluate",
    "method_names",
    "plot_asymmetry",
    "plot_calibration",
    "plot_confusion",
    "plot_errors",
    "plot_matrix",
    "plot_path",
    "plot_precision_recall",
    "plot_predictions",
    "plot_roc",
    "plot_spectrum",
    "reproduce",
    "sign_test",
]
__getattr__ = import_on_use(__name__)
__dir__ = __all__.copy
