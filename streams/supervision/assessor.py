"""Scores one person as things stand, tells their officer if need be, and sums them up."""

from bisect import bisect_right
from collections.abc import Callable

from alerts.alert import Alert
from alerts.recidivism import Ending, Limits, Moment, RecidivismRule, Watch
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
        self._threshold = limits.threshold
        self._rule = RecidivismRule(jurisdiction, limits)
        self._emit = emit

    def assess(self, person: Person, moment: Moment, *, quiet: bool, backfill: bool) -> Summary:
        """When `quiet`, no alert is opened. In a `backfill`, nothing but the end of one is heard."""
        standing = self._scorer.read(person.timeline.course, moment.now)
        score = self._scorer.score(standing)
        old, watch, before = person.summary, person.watch, person.watch.probability
        ending: Ending | None
        if score is None or self.model is None:
            probability = None
            ending = "discharged" if standing.discharged else "unscored"
        else:
            # Rounded, so that equal features give an equal score here and in the stored history.
            probability = round(score.probability, 6)
            rebased = old is not None and old.basis != self.basis
            if rebased:
                ending = self._rule.restart(watch, probability)
            else:
                raised = watch.episode and watch.episode.severity
                ending = self._rule.observe(watch, person.id, probability, moment, quiet or backfill)
                if watch.episode and watch.episode.severity != raised:
                    person.end_low_override(moment.now)
            if rebased or probability != before:
                person.add_score(moment.now, probability, self.model.version)
                person.serial += not rebased and person.serial == moment.serial
            if backfill and old and old.officer != standing.officer:
                ending = ending or "transferred"

        if episode := watch.episode:
            whose = person.id, standing.officer
            if ending:
                self._emit(self._rule.ended(episode, whose, ending))
                watch.episode = None
            elif score and self.model and self._is_news(person, standing, score, before):
                events = [e for e in person.timeline.entries() if e.serial > episode.serial]
                behind = [e for e in events if self._scorer.bears_on_score(e)][-EVENTS_IN_ALERT:]
                why = reasons(score) | {"name": _name(standing), "events": list(map(shown, behind))}
                self._emit(self._rule.alert(episode, watch.probability or 0, self.model, whose, why))
        if score is None and before is not None:
            person.watch = Watch(episodes=watch.episodes)
        return self._summary(person, standing, score, moment.now)

    def _is_news(self, person: Person, standing: Standing, score: Score, before: float | None) -> bool:
        old = person.summary
        now = person.watch.probability, standing.officer, len(score.unknown), self.basis
        return old is None or now != (before, old.officer, old.unknown, old.basis)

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


def _name(standing: Standing) -> str | None:
    name = standing.features.get("name")
    return None if name is None else str(name)[:200]
