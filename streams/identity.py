"""Which of two versions of an event stands. The same rule serves incidents and supervision events."""

from streams.events import Event


def standing_revision(event: Event, current: int, withdrawn: bool) -> int | None:
    """The revision at which new content replaces an event that stands at revision `current`, or None.

    Content that was seen before is a duplicate, and is not asked about. A missing revision is 0, except
    in a retraction: that needs only the event's identity, and so withdraws whichever revision stands.

    >>> from streams.events import Incident
    >>> standing_revision(Incident("a", retracted=True), current=2, withdrawn=False)
    2
    >>> standing_revision(Incident("a", revision=2), current=2, withdrawn=True) is None
    True
    """
    if event.revision is None and event.retracted:
        return current
    revision = event.revision or 0
    lowest = current + 1 if withdrawn and not event.retracted else current
    return revision if revision >= lowest else None
