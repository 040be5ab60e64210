"""The answers of `nearwatch alerts`, laid out for people."""

import textwrap
from datetime import datetime
from typing import Any

import click
import msgspec

from alerts.delivery.text import one_line
from nearwatch.cli.output import print_table, remark

Json = dict[str, Any]


def alerts(page: Json) -> None:
    if page["alerts"]:
        rows = [
            (a["id"], _state(a), a["severity"], _local(a["time"]), a["jurisdiction"], a["title"])
            for a in page["alerts"]
        ]
        print_table(("id", "state", "severity", "time", "jurisdiction", "title"), rows)
    else:
        click.echo("No alerts match.")
    counts = ", ".join(f"{count:,} {state}" for state, count in page["counts"].items())
    remark(f"In all: {counts}." + (" More match; raise --limit to see them." if page["next"] else ""))


def alert(found: Json) -> None:
    click.echo(one_line(f"[{found['severity']}] {found['title']}"))
    click.echo(one_line(found["reason"]))
    names = (
        "id",
        "kind",
        "jurisdiction",
        "category",
        "area",
        "beats",
        "lat",
        "lon",
        "hotspot",
        "person",
        "officer",
    )
    facts = {"state": _state(found), "time": _local(found["time"])} | {
        name: found.get(name) for name in names
    }
    rows = [*facts.items(), *found["evidence"].items(), *found.get("personal", {}).items()]
    print_table(
        ("field", "value"), [(name, _brief(value)) for name, value in rows if value not in (None, [])]
    )
    steps = [
        (
            _local(step["at"]),
            step["action"],
            step["by"],
            step.get("outcome") or _local(step.get("until")),
            step["note"],
        )
        for step in found["history"]
    ]
    print_table(("at", "action", "by", "outcome or end", "note"), steps, "History")


def alert_state(found: Json) -> None:
    click.echo(one_line(f"{found['id']} is {_state(found)}: {found['title']}"))


def silences(answer: Json) -> None:
    rows = [
        (
            s["id"],
            s["state"],
            _match(s["match"]),
            _local(s["starts"]),
            _local(s["until"]),
            s["by"],
            s["reason"],
        )
        for s in answer["silences"]
    ]
    print_table(("id", "state", "alerts", "from", "until", "by", "reason"), rows)


def routes(answer: Json) -> None:
    if not answer["routes"]:
        click.echo("There are no routes, so every receiver hears of every alert.")
        return
    rows = []
    for number, route in enumerate(answer["routes"], 1):
        told, later, final = route.pop("receivers"), route.pop("escalate_to"), route.pop("final")
        rows.append((number, _match(route), ", ".join(told), ", ".join(later), "yes" if final else "no"))
    source = "from the settings" if answer["source"] == "settings" else "set by an admin"
    print_table(("route", "alerts", "receivers", "escalate to", "final"), rows, f"Routes {source}")


def receivers(answer: Json) -> None:
    counts = ("name", "type", "delivered", "waiting", "refused", "dropped")
    times = ("last_delivery", "failing_since", "last_failure")
    rows = [
        (*(status[name] for name in counts), *(_local(status[name]) for name in times), status["last_error"])
        for status in answer["receivers"]
    ]
    print_table([name.replace("_", " ") for name in (*counts, *times, "last_error")], rows)


def _state(found: Json) -> str:
    if found["state"] == "resolved":
        return f"resolved ({found['outcome']})"
    if found["state"] == "shelved":
        return f"shelved until {_local(found['shelved_until'])}"
    marks = {"escalated": found["escalated"] and found["state"] == "open", "silenced": found["silenced_by"]}
    return ", ".join([found["state"], *(mark for mark, applies in marks.items() if applies)])


def _match(match: Json) -> str:
    return "; ".join(f"{name}: {', '.join(values)}" for name, values in match.items() if values) or "all"


def _local(time: str | None) -> str | None:
    return time and datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M %Z")


def _brief(value: Any) -> str:
    return textwrap.shorten(
        value
        if isinstance(value, str)
        else msgspec.json.format(msgspec.json.encode(value), indent=0).decode(),
        300,
    )
