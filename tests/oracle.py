"""Hotspots worked out the slow, plain way: geodesics from PROJ and DBSCAN from scikit-learn."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

import numpy as np
from pyproj import Geod
from sklearn.cluster import DBSCAN

from models.scale import Scale
from streams.events import Incident

GEOD = Geod(ellps="WGS84")
START = datetime(2016, 3, 1, tzinfo=UTC)
HOME = (-75.16, 39.95)


def incident(name, east=0.0, north=0.0, day=0.0, origin=HOME, category="theft", **fields):
    """An incident so many metres from an origin, and so many days after START."""
    lon, lat, _ = GEOD.fwd(*origin, np.degrees(np.arctan2(east, north)), np.hypot(east, north))
    return Incident(str(name), START + timedelta(days=day), lon, lat, category, **fields)


def standing(events):
    """The incidents that stand after a sequence of events."""
    current, seen = {}, []
    for event in events:
        content = (event.id, event.revision) if event.retracted else (*_fields(event), event.revision or 0)
        revision, before = current.get(event.id, (0, None))
        own = revision if event.retracted and event.revision is None else event.revision or 0
        withdrawn = before is not None and before.retracted and not event.retracted
        if content not in seen and own >= revision + withdrawn:
            seen.append(content)
            current[event.id] = own, event
    return [event for _, event in current.values() if not event.retracted]


def _fields(event):
    return event.id, event.time, event.lon, event.lat, event.category.strip().lower(), event.offenders or []


def in_window(incidents, days):
    newest = max((i.time for i in incidents), default=START).astimezone(UTC)
    start = newest.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days)
    return [i for i in incidents if i.time >= start]


def expected(incidents, scale=Scale()):  # noqa: B008
    """The set of hotspots, each a set of ids, and the set of core ids."""
    by_category = defaultdict(list)
    for each in incidents:
        by_category[each.category.strip().lower()].append(each)
    hotspots, cores = set(), set()
    for own in by_category.values():
        lon, lat = np.array([(i.lon, i.lat) for i in own]).T
        seconds = np.array([i.time.timestamp() for i in own])
        a, b = np.indices((len(own), len(own)))
        metres = GEOD.inv(lon[a], lat[a], lon[b], lat[b])[2].round(5)
        near = (metres <= scale.radius) & (abs(seconds[a] - seconds[b]) <= scale.span * 86400)
        fit = DBSCAN(eps=0.5, min_samples=scale.min_points, metric="precomputed").fit(1.0 - near)
        core = set(fit.core_sample_indices_.tolist())
        members = defaultdict(set)
        for k, each in enumerate(own):
            if choices := [k] if k in core else core.intersection(np.flatnonzero(near[k]).tolist()):
                nearest = min(choices, key=lambda c: (metres[k, c], seconds[c], own[c].id))
                members[fit.labels_[nearest]].add(each.id)
        hotspots.update(map(frozenset, members.values()))
        cores.update(own[k].id for k in core)
    return hotspots, cores


def numbered(table, labels):
    """Each hotspot's number, with the ids of its members."""
    members = defaultdict(set)
    for row in np.flatnonzero(labels.hotspot > 0):
        members[int(labels.hotspot[row])].add(table.ids[row])
    return dict(members)


def found(table, labels):
    """Labels in the form of `expected`."""
    cores = {table.ids[row] for row in np.flatnonzero(labels.core)}
    return set(map(frozenset, numbered(table, labels).values())), cores
