"""The `recidivism_risk` rule: a score crosses the threshold, or rises sharply."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from alerts.alert import Alert, Severity, alert_id
from models.risk.model import RiskModel, Threshold
from models.scale import Section
from models.units import DAY, to_datetime

Trigger = Literal["crossing", "rise"]
Ending = Literal["fell", "settled", "discharged", "unscored", "model_changed", "transferred", "replaced"]

KEPT_EPISODES = 20

_TITLES = {"crossing": "A risk score has reached the threshold", "rise": "A risk score has risen sharply"}
_ENDINGS = {
    "fell": "It has fallen back.",
    "settled": "It has stopped rising.",
    "discharged": "Supervision has ended.",
    "unscored": "The person is no longer scored.",
    "model_changed": "The model or its thresholds changed, and the score is not high now.",
    "transferred": "History that was loaded moved the person to another officer.",
    "replaced": "It has risen sharply again, and a new alert says so.",
}


class Limits(Section):
    threshold: Threshold | None = None  # in place of the model's own
    margin: Annotated[float, Meta(ge=0, lt=1)] = 0.1  # a score stays high until this share below threshold
    rise: Annotated[float, Meta(gt=0, le=1)] = 0.2  # in probability; 1 turns the test off
    rise_days: Annotated[int, Meta(ge=1, le=365)] = 30

    def threshold_for(self, model: RiskModel | None) -> float:
        """Without a model there are no scores, and none is high."""
        return self.threshold or (model.threshold if model else 1.0)


class Low(msgspec.Struct, array_like=True, gc=False):
    """A score from which a rise may be measured."""

    probability: float
    left: int  # when the score moved off it
    serial: int  # the record's count of changes until then


class Moment(msgspec.Struct, gc=False):
    """The occasion of a new score."""

    now: int
    serial: int  # the record's count of changes before it
    time: int  # of the event behind it, which may have come late
    cause: tuple[str | int, ...]  # that event's identity; empty when only time has passed


class Episode(msgspec.Struct, array_like=True, gc=False):
    """One alert's life."""

    id: str
    time: int
    told: int  # the clock when the officer was last notified
    trigger: Trigger
    start: float | None  # the score before it began; None if there was none to compare with
    serial: int  # the events that arrived after this are the ones behind it
    severity: Severity = "warning"
    crossed: bool = False  # it lasts while the score is high,
    floor: float = 1.0  # or while it is above this,
    until: int = 0  # up to this time
    peak: float = 0.0
    ending: Ending | None = None


class Watch(msgspec.Struct, array_like=True, gc=False):
    """What the rule remembers of one person."""

    probability: float | None = None
    high: bool = False
    lows: list[Low] = []  # in rising order, so the first is the lowest recent score
    episode: Episode | None = None  # the open one
    past: list[Episode] = []  # so that ended alerts follow a transfer too
    episodes: int = 0

    def end(self, ending: Ending) -> None:
        if self.episode:
            self.episode.ending = ending
            self.past = [*self.past[1 - KEPT_EPISODES :], self.episode]
            self.episode = None

    def stop(self, ending: Ending) -> None:
        """The person has no score any more."""
        self.end(ending)
        self.probability, self.high, self.lows = None, False, []


class RecidivismRule:
    """Opens, escalates and ends a watch's episodes, and words their alerts."""

    def __init__(self, jurisdiction: str, limits: Limits, threshold: float) -> None:
        self._jurisdiction = jurisdiction
        self._limits = limits
        self._threshold = threshold
        self._period = limits.rise_days * DAY

    def observe(self, watch: Watch, person: str, probability: float, moment: Moment, quiet: bool) -> bool:
        """Take in a score, and say whether it calls for a notice. A quiet one never does, now or later."""
        before, was_high, limits, notice = watch.probability, watch.high, self._limits, False
        if probability != before:
            watch.probability = probability
            watch.high = probability >= self._threshold * (1 - limits.margin * was_high)
            if quiet:
                watch.lows = []
            else:
                low = None if before is None else self._lowest(watch, Low(before, moment.now, moment.serial))
                rose = low and probability > (before or 0) and probability - low.probability >= limits.rise
                if rose or (watch.high and not was_high):
                    notice = self._trigger(watch, person, moment, low, crossed=watch.high and not was_high)
        if episode := watch.episode:
            episode.peak = max(episode.peak, probability)
            risen = probability > episode.floor
            if not (episode.crossed and watch.high) and not (risen and moment.now < episode.until):
                watch.end("settled" if risen else "fell")
        return notice

    def restart(self, watch: Watch, probability: float) -> None:
        """Take in the first score under another model. It cannot be compared with the ones before."""
        watch.probability, watch.lows = probability, []
        watch.high = probability >= self._threshold
        if not watch.high:
            watch.end("model_changed")
        elif episode := watch.episode:
            episode.trigger, episode.start, episode.peak = "crossing", None, probability
            episode.crossed, episode.floor, episode.until = True, 1.0, 0

    def _lowest(self, watch: Watch, previous: Low) -> Low:
        oldest = previous.left - self._period
        lows = [low for low in watch.lows if low.left > oldest and low.probability < previous.probability]
        watch.lows = [*lows, previous]
        return watch.lows[0]

    def _trigger(self, watch: Watch, person: str, moment: Moment, low: Low | None, crossed: bool) -> bool:
        trigger: Trigger = "crossing" if crossed else "rise"
        episode, notice = watch.episode, True
        if episode and watch.high and episode.severity != "critical":
            # The officer may have dealt with the first notice, and things have got worse since.
            episode.severity, episode.trigger = "critical", trigger
            episode.time, episode.told = moment.time, moment.now
        elif episode and moment.now < episode.told + self._period:
            notice = False
        else:
            # An alert that was dealt with long ago must not hide a new rise.
            lasting = bool(episode and episode.crossed)
            watch.end("replaced")
            watch.episodes += 1
            cause = moment.cause or (moment.now,)
            name = alert_id("recidivism_risk", self._jurisdiction, person, watch.episodes, *cause)
            start, serial = (low.probability, low.serial) if low else (None, 0)
            episode = Episode(name, moment.time, moment.now, trigger, start, serial, crossed=lasting)
            watch.episode = episode
        if crossed:
            episode.crossed = True
        elif low:
            episode.floor = min(episode.floor, low.probability + self._limits.rise / 2)
            episode.until = moment.now + self._period
        watch.lows = []  # a further rise is measured from here
        return notice

    def alert(
        self,
        episode: Episode,
        probability: float,
        model: RiskModel,
        whose: tuple[str, str | None],
        why: dict[str, Any],
    ) -> Alert:
        """An open episode's alert. `whose` is the person and their officer; `why` is all that is personal."""
        threshold, start = self._threshold, episode.start
        change = "" if start is None else f", from {start:.0%}"
        evidence = {
            "trigger": episode.trigger,
            "probability": probability,
            "previous": start,
            "change": None if start is None else round(probability - start, 6),
            "threshold": threshold,
            "outcome": model.outcome,
            "horizon_days": model.horizon_days,
            "model": model.version,
        }
        reason = (
            f"The estimated chance of {model.predicts} is {probability:.0%}{change}; "
            f"the threshold is {threshold:.0%} (model {model.version})."
        )
        if why["unknown"]:
            reason += f" Some facts are not known, so it could be up to {why['at_most']:.0%}."
        return self._alert(episode, whose, reason, evidence, why)

    def ended(self, episode: Episode, whose: tuple[str, str | None]) -> Alert:
        assert episode.ending
        change = "" if episode.start is None else f", from {episode.start:.0%}"
        reason = f"The score reached {episode.peak:.0%}{change}. {_ENDINGS[episode.ending]}"
        evidence = {
            "trigger": episode.trigger,
            "previous": episode.start,
            "peak": episode.peak,
            "ending": episode.ending,
        }
        alert = self._alert(episode, whose, reason, evidence, {})
        alert.ended = True
        return alert

    def _alert(
        self,
        episode: Episode,
        whose: tuple[str, str | None],
        reason: str,
        evidence: dict[str, Any],
        personal: dict[str, Any],
    ) -> Alert:
        return Alert(
            id=episode.id,
            kind="recidivism_risk",
            severity=episode.severity,
            time=to_datetime(episode.time),
            jurisdiction=self._jurisdiction,
            title=_TITLES[episode.trigger],
            reason=reason,
            evidence=evidence,
            person=whose[0],
            officer=whose[1],
            personal=personal,
        )
