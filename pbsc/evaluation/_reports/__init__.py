"""Plots and the HTML page."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.evaluation._reports._html import page
    from pbsc.evaluation._reports._plots import (
        plot_asymmetry,
        plot_calibration,
        plot_confusion,
        plot_errors,
        plot_matrix,
        plot_path,
        plot_predictions,
        plot_spectrum,
        require_matplotlib,
    )

__getattr__ = import_on_use(__name__)
