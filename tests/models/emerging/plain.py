"""The odds of a flare-up worked out the slow, plain way, from docs/methods/alerts.md and with no index."""

from itertools import product

import numpy as np

from models.units import HOUR

PERIODS = [12, 72, 168, 336, 672]


class Plain:
    """One category's current incidents."""

    def __init__(self, xyz, time, history):
        self.marks = np.unique(self.mark(xyz, time), axis=0)  # sorted by hour and then place
        self.hours, self.places = self.marks[:, 0], self.marks[:, 1:] * 12.5
        self.lookback = (history - 43) * 24
        metres = np.linalg.norm(self.places[:, None] - self.places, axis=2).round(6)
        after = self.hours[:, None] - self.hours
        earlier = (after > 0) & (after <= self.lookback)
        blend = {62.5: 0.3, 125: 0.1, 250: 0.2, 500: 0.4}
        self.density = 2 / (np.pi * 500**2) + sum(
            share * (earlier & (metres <= r)).sum(axis=1) / (np.pi * r**2) for r, share in blend.items()
        )
        echo = (np.tri(len(after), k=-1, dtype=bool) & (after <= 1) & (metres <= 25)).any(axis=1)
        self.counts = ~echo & ((earlier & (after <= 672) & (metres < 18)).sum(axis=1) < 3)

    @staticmethod
    def mark(xyz, time):
        return np.c_[time // HOUR, np.floor(xyz / 12.5 + 0.5)].astype(int)

    def city(self, first, last):
        return ((self.hours >= first) & (self.hours <= last)).sum()

    def odds(self, xyz, time, now):
        (own,) = np.flatnonzero((self.marks == self.mark(xyz[None], np.array([time]))).all(axis=1))
        hour, now = self.hours[own], now // HOUR
        if not self.counts[own] or now - hour >= 672:
            return 0.0
        others = self.counts & (np.arange(len(self.hours)) != own)
        near = others & (np.linalg.norm(self.places - self.places[own], axis=1).round(6) <= 800)
        ends = {hour, self.hours[near].max(initial=hour)}
        return max([self._as_of(own, others, end) for end in ends if now - end <= 168], default=0.0)

    def _as_of(self, own, others, end):
        first = end - self.lookback
        length = end + 1 - self.hours[self.hours >= first].min()
        if length < 28 * 24 or self.city(first, end) < 10:
            return 0.0
        season = min(length, 84 * 24)
        usual = self.city(end + 1 - season, end) / season
        age, place = end - self.hours, self.places[own]
        band = np.minimum(np.searchsorted(PERIODS, age, side="right"), 4)
        edges = [0, *PERIODS]
        history = np.array([self.city(first, end - edge) for edge in edges])
        history, width = ((history[1:] + history[:-1]) / 2)[band], np.diff(edges)[band]
        east = np.cross([0, 0, 1], place)
        east /= np.linalg.norm(east)
        north = np.cross(place / np.linalg.norm(place), east)
        turns = [0.6 * (np.cos(a) * east + np.sin(a) * north) for a in np.arange(6) * np.pi / 3]
        ratios = np.zeros((7, 3, 5, 3))
        for (c, turn), (r, radius) in product(enumerate([0, *turns]), enumerate([125, 250, 500])):
            circle = others & (np.square((self.places - place) - radius * turn).sum(axis=1) <= radius**2)
            for p, period in enumerate(PERIODS):
                inside, recent = circle & (age >= 0) & (age < period), self.city(end + 1 - period, end)
                if (
                    age[own] < period
                    and inside.sum() >= 2
                    and self.city(first, end - period) >= max(recent, 10)
                ):
                    expected = 1.25 * np.pi * radius**2 * self.density[inside] / history[inside]
                    expected *= max(recent, usual * period)
                    timing = 0.6 + 0.4 * period / ((p + 1) * width[inside])
                    ratios[c, r, p] = [np.exp(-a) * np.prod(1 + a * timing / expected) for a in (1.5, 4, 10)]
        return ratios.mean() if ratios[0].mean() >= 0.5 else 0.0
