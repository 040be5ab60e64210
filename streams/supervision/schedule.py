"""Which records next change with time alone."""

import heapq


class Schedule:
    """One time for each key. Keys fall due in order of time and then of key, however they were added."""

    def __init__(self, times: dict[str, int]) -> None:
        self.times = times
        self._rebuild()

    def _rebuild(self) -> None:
        self._heap = [(time, key) for key, time in self.times.items()]
        heapq.heapify(self._heap)

    def set(self, key: str, time: int) -> None:
        if self.times.get(key) != time:
            self.times[key] = time
            heapq.heappush(self._heap, (time, key))
            # A key's earlier times stay in the heap, and are passed over when they come up.
            if len(self._heap) > 2 * len(self.times) + 1000:
                self._rebuild()

    def discard(self, key: str) -> None:
        self.times.pop(key, None)

    def pop(self, through: int) -> tuple[int, str] | None:
        """Remove the first key that is due by `through`, and give it with its time."""
        heap = self._heap
        while heap and heap[0][0] <= through:
            time, key = heapq.heappop(heap)
            if self.times.get(key) == time:
                del self.times[key]
                return time, key
        return None

    def due(self, through: int) -> list[str]:
        """The keys that are due by `through`, in no order. The work grows with their number alone."""
        heap, keys, places = self._heap, [], [0]
        while places:
            place = places.pop()
            if place < len(heap) and heap[place][0] <= through:
                time, key = heap[place]
                if self.times.get(key) == time:
                    keys.append(key)
                places += (2 * place + 1, 2 * place + 2)
        return list(set(keys))  # a key may have come back to a time that it had before
