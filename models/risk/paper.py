"""The published equation for 600 people under community correction from 2018 to 2022, as a reference."""

from models.risk.model import RiskModel
from models.risk.terms import CategoryTerm, NumberTerm


def _category(column: str, **levels: float) -> CategoryTerm:
    # The paper does not say how common each value was, so an unknown one is taken at its worst.
    return CategoryTerm(column=column, levels=levels, unknown=max(levels.values()))


PAPER = RiskModel(
    version="paper-2018-2022",
    outcome="reoffending",
    notes=(
        "A reference, not for decisions: it was fitted on a sample in which half had reoffended, "
        "so its probabilities are not those of a real caseload.",
        "The effect of -17.95 for ages of 60 and over looks like separation in a small sample.",
        "Contributions are measured from the paper's reference levels. An unknown value counts as the worst.",
    ),
    intercept=2.61,
    terms=(
        _category("sex", male=0.0, female=-0.98),
        NumberTerm(
            column="age",
            knots=(0.0, 30.0, 40.0, 50.0, 60.0),
            effects=(0.0, 0.33, 0.31, -4.41, -17.95),
            steps=True,
            plausible=(10.0, 110.0),
            unknown=0.33,
        ),
        _category("residence", rural=0.0, urban=-0.38),
        _category("fixed_residence", no=0.0, yes=-3.04),
        _category("education", primary=0.0, junior_high=-0.91, high_school=-0.82, higher=0.0),
        _category("unemployed", no=0.0, yes=0.92),
        _category("drug_use", no=0.0, yes=1.36),
    ),
)

BUILT_IN = {PAPER.version: PAPER}
