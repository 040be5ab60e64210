"""What a courier asks of a channel."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from alerts.delivery.notice import Notice


class Undelivered(Exception):
    """An attempt failed. The message is logged and shown, so it never quotes an address or a reply."""


class Refused(Undelivered):
    """The receiver is up and objects to this message, so others may well get through."""


class Channel(ABC):
    # Notices that may be handed over at once even when they are not a digest.
    bulk = 1
    # People should hear that an alert was dealt with while its notice waited. Programs get it as it was.
    present_state = False
    # For a receiver that forgets: how often it must be told of every alert that still stands.
    restate_every: int | None = None

    @abstractmethod
    def send(self, notices: Sequence[Notice], now: int) -> None:
        """Return once the receiver has them, or raise `Undelivered`."""

    def restate(self, standing: Sequence[Notice], now: int, everything: bool) -> None:  # noqa: B027
        """Make these alerts, and no others, stand. Unless asked for `everything`, send differences."""

    def prepare(self) -> None:  # noqa: B027
        """Connect ahead of the first notice, if that takes long enough to matter."""

    def close(self) -> None:  # noqa: B027
        pass
