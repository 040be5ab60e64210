"""Metric labels whose values come from the data."""

OTHER = "(other)"


class BoundedLabel:
    """Lets the first `limit` values through and calls the rest "(other)", so that series stay bounded.

    >>> label = BoundedLabel(limit=1)
    >>> label("north"), label("south"), label("north")
    ('north', '(other)', 'north')
    """

    def __init__(self, limit: int = 50) -> None:
        self._limit = limit
        self._known: set[str] = set()

    def __call__(self, value: str) -> str:
        if len(self._known) < self._limit:
            self._known.add(value)
        return value if value in self._known else OTHER
