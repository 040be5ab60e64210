"""Scores one person as things stand, tells their officer if need be, and sums them up."""

from bisect import bisect_right
from collections.abc import Callable

from alerts.alert import Alert
from alerts.recidivism import Limits, Moment, RecidivismRule
from models.risk.model import RiskModel, Score
from models.supervision.entry import Entry
from models.supervision.explanation import reasons, shown
from models.supervision.features import Standing
from models.supervision.scorer import Scorer, violations
from streams.supervision.records import Level, Person, Summary

EVENTS_IN_ALERT = 10


class Assessor:
    """Works with one model and one set of thresholds, which `basis` numbers."""

    def __init__(
        self,
        jurisdiction: str,
        model: RiskModel | None,
        limits: Limits,
        basis: int,
        emit: Callable[[Alert], None],
    ) -> None:
        self.model = model
        self.basis = basis
        self._scorer = Scorer(model)
        self._edges = model.reference.edges if model and model.reference else ()
        self._threshold = limits.threshold_for(model)
        self._rule = RecidivismRule(jurisdiction, limits, self._threshold)
        self._emit = emit

    def assess(self, person: Person, moment: Moment, *, quiet: bool, backfill: bool) -> Summary:
        """When `quiet`, no alert is opened. In a `backfill`, nothing but the end of one is heard."""
        standing = self._scorer.read(person.timeline.course, moment.now)
        score = self._scorer.score(standing)
        old, watch = person.summary, person.watch
        was_open, transferred = watch.episode, old is not None and old.officer != standing.officer
        if score is None:
            watch.stop("discharged" if standing.discharged else "unscored")
        else:
            self._take(person, score, moment, quiet or backfill)
            if backfill and transferred:
                watch.end("transferred")

        whose = person.id, standing.officer
        if transferred or (was_open and was_open.ending):
            for episode in watch.past if transferred else watch.past[-1:]:
                self._emit(self._rule.ended(episode, whose))
        summary = self._summary(person, standing, score, moment.now)
        if watch.episode and score and self.model and (old is None or _told(old) != _told(summary)):
            events = [entry for entry in person.timeline.entries() if entry.serial > watch.episode.serial]
            behind = list(filter(self._scorer.bears_on_score, events))[-EVENTS_IN_ALERT:]
            why = reasons(score) | {"name": summary.name, "events": list(map(shown, behind))}
            self._emit(self._rule.alert(watch.episode, watch.probability or 0, self.model, whose, why))
        return summary

    def _take(self, person: Person, score: Score, moment: Moment, quiet: bool) -> None:
        assert self.model
        # Rounded, so that the score here is the one in the stored history.
        watch, probability = person.watch, round(score.probability, 6)
        if person.summary and person.summary.basis != self.basis:
            self._rule.restart(watch, probability)
            person.add_score(moment.now, probability, self.model.version)
            return
        if probability != watch.probability:
            person.add_score(moment.now, probability, self.model.version)
            person.serial = moment.serial + 1
        if self._rule.observe(watch, person.id, probability, moment, quiet):
            person.end_low_override(moment.now)

    def _summary(self, person: Person, standing: Standing, score: Score | None, now: int) -> Summary:
        watch = person.watch
        last = person.timeline.last or Entry(now, "", "")
        episode, override = watch.episode, person.override_at(now)
        due = standing.changes
        if episode and now < episode.until < due:
            due = episode.until
        if override and override.until < due:
            due = override.until
        level: Level
        if score is None:
            level = "unscored"
        elif watch.high or episode:
            level = "high" if watch.high else "rising"
        else:
            level = "uncertain" if score.unknown and score.at_most >= self._threshold else "standard"
        return Summary(
            person.id,
            _name(standing),
            standing.officer,
            standing.community,
            standing.enrolled is not None,
            standing.discharged,
            watch.probability,
            level,
            override.level if override else None,
            episode.id if episode else None,
            len(score.unknown) if score else 0,
            violations(standing),
            last.time,
            last.type,
            person.serial,
            self.basis,
            bisect_right(self._edges, score.probability) if score else -1,
            due,
        )


def _told(summary: Summary) -> tuple[object, ...]:
    """An open alert is emitted again when any of this changes."""
    return summary.probability, summary.officer, summary.name, summary.unknown, summary.basis


def _name(standing: Standing) -> str | None:
    name = standing.features.get("name")
    return None if name is None else str(name)[:200]
