"""The tables that the terminal and the model card both show."""

from typing import Any, NamedTuple

from models.risk.evaluation import Quality, Workload
from models.risk.measures import Estimate
from models.risk.model import RiskModel
from nearwatch.risk.evaluating import Evaluation


class Summary(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    title: str


def training_summaries(model: RiskModel) -> list[Summary]:
    training = model.training
    coefficients = [
        [
            row["term"],
            *(f"{row[figure]:.4f}" for figure in ("beta", "se")),
            f"{row['wald']:.2f}",
            "<0.001" if row["p"] < 0.001 else f"{row['p']:.3f}",
            f"{Estimate(row['odds_ratio'], row['odds_ratio_low'], row['odds_ratio_high']):.4g}",
        ]
        for row in training.get("coefficients", ())
    ]
    title = "Coefficients" + (" (penalised, so SE and p are approximate)" if training.get("penalty") else "")
    screening = [[name, *test.values()] for name, test in training.get("screening", {}).items()]
    pairs = [[pair.first, pair.second, pair.weight] for pair in model.interactions]
    summaries = [
        Summary(["Column", "Chi-square", "df", "p"], screening, "Screening"),
        Summary(["Term", "Beta", "SE", "Wald", "p", "Odds ratio (95% interval)"], coefficients, title),
        Summary(["Effect of", "Times effect of", "Weight"], pairs, "Interactions"),
        Summary(["Column", "Why"], list(map(list, training.get("left_out", {}).items())), "Left out"),
    ]
    return [summary for summary in summaries if summary.rows]


def evaluation_summaries(found: Evaluation) -> list[Summary]:
    overall: list[list[Any]] = [
        ["Rows", f"{found.rows:,}, of which {found.events:,} had the outcome"],
        ["AUC", _shown(found.auc, ".3f")],
        ["Brier score", f"{found.brier:.4f}; the base rate alone scores {found.brier_of_base_rate:.4f}"],
        ["Mean score", f"{found.predicted:.1%}"],
        ["Observed rate", _shown(found.observed)],
        ["Calibration slope", _shown(found.calibration_slope, ".2f")],
        ["Stability index against training", _shown(found.stability_index, ".3f")],
    ]
    bins = [[f"{part.predicted:.1%}", _shown(part.observed), part.rows] for part in found.calibration]
    rates = ["Share flagged", "Flagged who had it", "False positive rate", "False negative rate"]
    workload = [
        [f"{w.threshold:.3g}" + " (in use)" * (w.threshold == found.threshold), w.flagged, *_rates(w)]
        for w in found.workload
    ]
    groups = {f"{group.column} = {group.value}": group.quality for group in found.groups}
    errors = [[who, *(_rates(own.at_threshold) if own else [None] * 4)] for who, own in groups.items()]
    summaries = [
        Summary(["Measure", "Value (95% interval)"], overall, "Overall"),
        Summary(["Mean score", "Observed rate", "Rows"], bins, "Calibration"),
        Summary(["Threshold", "Flagged", *rates], workload, "Workload"),
        Summary(["Group", *rates], errors, f"Errors by group at {found.threshold:.3g}"),
        Summary(
            ["Group", "Rows", "Mean score", "Observed rate", "Slope", "AUC", "Brier score"],
            [[who, *_calibration(own)] for who, own in groups.items()],
            "Calibration by group",
        ),
        Summary(["Column", "Rows"], list(map(list, found.unknown.items())), "Values that could not be used"),
    ]
    return [summary for summary in summaries if summary.rows]


def _rates(w: Workload) -> list[str | None]:
    return list(map(_shown, (w.flagged_share, w.precision, w.false_positive_rate, w.false_negative_rate)))


def _calibration(own: Quality | None) -> list[Any]:
    if own is None:
        return [None] * 6
    figures = _shown(own.observed), _shown(own.calibration_slope, ".2f"), _shown(own.auc, ".3f")
    return [own.rows, f"{own.predicted:.1%}", *figures, f"{own.brier:.4f}"]


def _shown(figure: Estimate | float | None, style: str = ".1%") -> str | None:
    return None if figure is None else format(figure, style)
