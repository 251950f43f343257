"""Plots and the HTML page."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.evaluation._reports._curves import plot_precision_recall, plot_roc
    from pbsc.evaluation._reports._drawing import require_matplotlib
    from pbsc.evaluation._reports._html import page
    from pbsc.evaluation._reports._matrix_plots import plot_asymmetry, plot_matrix, plot_spectrum
    from pbsc.evaluation._reports._plots import (
        plot_calibration,
        plot_confusion,
        plot_errors,
        plot_path,
        plot_predictions,
    )

__getattr__ = import_on_use(__name__)
