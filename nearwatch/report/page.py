"""Putting the report together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import numpy as np

from models.analysis.members import by_category
from models.analysis.study import Study
from models.incidents import Rows
from models.units import to_datetime
from nearwatch.analysis.homogeneity import summarise
from nearwatch.analysis.source import Source, as_source
from nearwatch.analysis.tables import homogeneity_headline, homogeneity_tables
from nearwatch.analysis.tuning import in_threads, tune
from nearwatch.report.blocks import Block, Note, Section
from nearwatch.report.counts import counts_section, time_figures
from nearwatch.report.curves import recommended_table, scale_warning, tuning_figures
from nearwatch.report.maps import Ground, hotspot_figures
from nearwatch.report.quality import quality_section
from nearwatch.report.repeats import flow_figures, knox_figure
from streams.events import DEFAULT_JURISDICTION

MOST_CATEGORIES = 40  # the commonest get maps and curves; every one is in the totals


def write_report(
    data: Any,
    out: str | Path,
    *,
    title: str | None = None,
    attributes: Sequence[str] | None = None,
    advance: Callable[[int], None] = lambda done: None,
    **options: Any,
) -> None:
    """Write the analyst's report to the HTML file `out`. It holds no offender ids and makes no request.

    `advance` is called as work is done, with amounts that add up to the incidents at most.
    """
    source = as_source(data, attributes, **options)
    ground, study = Ground(source), Study(source.observations, source.labels, source.seed)
    overall = summarise(source, study)
    place = "" if source.jurisdiction == DEFAULT_JURISDICTION else f": {source.jurisdiction}"
    first, last = (to_datetime(time) for time in (source.local_time.min(), source.local_time.max()))
    panelled = _by_category(source, ground, study, advance)
    page = _template().render(
        title=title or f"Hotspot report{place}",
        subtitle=f"{first.day} {first:%B %Y} to {last.day} {last:%B %Y}, analysed as one window",
        figures={
            "Incidents": len(source.table),
            "Categories": len(np.unique(source.table.group)),
            "Hotspots": overall["hotspots"],
            "In hotspots": f"{1 - overall['noise'] / overall['incidents']:.0%}",
            f"With known {' or '.join(study.names)}": f"{overall['coverage']:.0%}",
        },
        categories=list(panelled[0].panels),
        sections=[
            counts_section(source),
            *panelled,
            _homogeneity(overall),
            quality_section(source),
        ],
        backdrop=ground.backdrop(),
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"),
    )
    Path(out).write_text(page, encoding="utf-8")


def _by_category(
    source: Source, ground: Ground, study: Study, advance: Callable[[int], None]
) -> list[Section]:
    every = sorted(by_category(source.table, source.rows).items(), key=lambda item: -len(item[1]))
    when, hotspots, repeats, scales = (
        Section(name, [], {}) for name in ("Timing", "Hotspots", "Near repeats", "Scale")
    )

    def analyse(rows: Rows) -> tuple[dict[str, Any], list[Block], list[Block]]:
        own = replace(source, table=source.table.take(rows))
        found = tune(own), [knox_figure(own), *flow_figures(own, ground)], time_figures(own)
        advance(len(rows))
        return found

    shown, tuned = dict(every[:MOST_CATEGORIES]), []
    for (name, rows), found in zip(shown.items(), in_threads(analyse, shown.values()), strict=True):
        swept, repeats.panels[name], when.panels[name] = found
        group, scale = source.table.group[rows[0]], source.settings.hotspots.scale(name)
        maps = hotspot_figures(source, ground, study, group, scale)
        hotspots.panels[name] = [*scale_warning(swept["grid"], scale), *maps]
        scales.panels[name] = tuning_figures(swept["grid"], swept["recommended"][0])
        tuned.append(swept)
    if len(every) > MOST_CATEGORIES:
        text = f"Maps and curves cover the {MOST_CATEGORIES} commonest of {len(every):,} categories."
        hotspots.blocks.append(Note(f"{text} Name others with --category.", warning=True))
    if len(tuned) > 1:
        scales.blocks.append(recommended_table(tuned))
    scales.blocks.append(Note("\n".join(one["settings"] for one in tuned), "Settings to paste", code=True))
    return [when, hotspots, repeats, scales] if len(every) > 1 else [hotspots, repeats, scales]


def _homogeneity(overall: dict[str, Any]) -> Section:
    blocks: list[Block] = [Note(overall["finding"], "EOC levels, and risk duration by level")]
    if overall["indicators"]:
        blocks = [Note(f"{homogeneity_headline(overall)} {overall['finding']}")]
    if overall["indicators"] or overall["serial"]:
        blocks += homogeneity_tables(overall)
    if not overall["serial"]:
        why = "appears twice in one hotspot" if overall["with_offender_ids"] else "is given in the data"
        blocks.append(Note(f"No offender id {why}.", "Serial offenders within hotspots"))
    return Section("Homogeneity", blocks)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nearwatch.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = lambda v: "\N{EN DASH}" if v is None else f"{v:,}" if type(v) is int else v
    environment.policies["json.dumps_function"] = _dumps
    return environment.get_template("page.html")


def _dumps(value: Any, **_: Any) -> str:
    return msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode()
