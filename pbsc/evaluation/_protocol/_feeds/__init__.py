"""What each method is shown of the data, with each pair of items compared once."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.evaluation._protocol._feeds._data import FeedMaker, ProtocolData
    from pbsc.evaluation._protocol._feeds._kinds import Feed, Values
    from pbsc.evaluation._protocol._feeds._values import UserValues, some_of

__getattr__ = import_on_use(__name__)
