"""A streaming early-warning monitor for crime hotspots, near repeats and recidivism risk."""

from importlib import import_module

# A module is imported when one of its names is first used, so that the command starts at once.
_PUBLIC = {
    "models.errors": ["InputError"],
    "models.analysis.estimator": ["AdaptiveDBSCAN"],
    "models.risk.model": ["RiskModel"],
    "models.rules.book": ["RuleBook"],
    "streams.supervision.model_files": ["load_model"],
    "nearwatch.analysis.homogeneity": ["homogeneity"],
    "nearwatch.analysis.intervention": ["impact"],
    "nearwatch.analysis.profiling": ["geographic_profile"],
    "nearwatch.analysis.tuning": ["tune"],
    "nearwatch.backtest.history": ["run_backtest"],
    "nearwatch.clustering": ["find_hotspots"],
    "nearwatch.nearrepeat.flows": ["flows", "near_repeat_kinds"],
    "nearwatch.nearrepeat.knox": ["knox"],
    "nearwatch.nearrepeat.zones": ["watch_zones"],
    "nearwatch.replay": ["run_replay"],
    "nearwatch.report.page": ["write_report"],
    "nearwatch.risk.card": ["model_card"],
    "nearwatch.risk.estimator": ["RiskClassifier"],
    "nearwatch.risk.evaluating": ["evaluate_risk"],
    "nearwatch.risk.rules": ["attach_rules", "mine_rules"],
    "nearwatch.risk.scoring": ["score_risk"],
    "nearwatch.risk.training": ["train_risk"],
    "nearwatch.simulator.city": ["City"],
    "nearwatch.simulator.cohort": ["Cohort"],
    "nearwatch.supervision.history": ["history_table", "train_on_history"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
