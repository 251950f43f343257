"""One untuned line beside each field's everyday tool."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.evaluation._reproduction._fields._comparison import FieldComparison
    from pbsc.evaluation._reproduction._fields._running import reproduce_fields

__getattr__ = import_on_use(__name__)
