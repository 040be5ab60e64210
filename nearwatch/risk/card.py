"""The model card: one HTML page, with no scripts, that says what a model is for and how well it does."""

import math

from jinja2 import Environment, PackageLoader, StrictUndefined

from models.risk.evaluation import Bin
from nearwatch.risk.evaluating import Evaluation
from nearwatch.risk.summaries import evaluation_summaries, training_summaries
from streams.supervision.model_files import ModelSource, load_model

MOST_CURVES = 6  # groups in one plot, largest first


def model_card(model: ModelSource, evaluation: Evaluation) -> str:
    """The card as HTML. It holds totals only, never a person's row."""
    model = load_model(model)
    plots: dict[str, dict[str, list[Bin]]] = {"All rows": {"all": evaluation.calibration}}
    for group in sorted(evaluation.groups, key=lambda group: -(group.quality.rows if group.quality else 0)):
        if group.quality and len(curves := plots.setdefault(f"By {group.column}", {})) < MOST_CURVES:
            curves[group.value] = group.quality.calibration
    bins = [part for curves in plots.values() for curve in curves.values() for part in curve]
    highest = max(max(part.predicted, part.observed.high if part.observed else 0) for part in bins)
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return pages.get_template("card.html").render(
        model=model,
        evaluation=evaluation,
        results=evaluation_summaries(evaluation),
        training=training_summaries(model),
        plots=plots,
        top=math.ceil(highest * 10) / 10,
    )
