"""Itemsets against PyFIM and mlxtend, and scoring and training against scikit-learn, on the NIJ table.

Run as `python -m benchmarks.risk [path to nij_release.csv.gz]`.
"""

import sys
import time

import fim
import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, association_rules
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

from benchmarks.timing import best_of, report, seconds
from models.rules.bitmaps import frequent_items, read_attributes
from models.rules.itemsets import frequent_itemsets
from models.rules.mining import Limits
from nearwatch.risk.rules import mine_rules
from nearwatch.risk.scoring import score_risk
from nearwatch.risk.tables import as_rows
from nearwatch.risk.training import train_risk

DATA = "../shared/data/recidivism/nij_release.csv.gz"
OUTCOME = "Recidivism_Arrest_Year1"
LIMITS = Limits(support=0.05, confidence=0.8, items=4)


def count_itemsets(frame: pd.DataFrame) -> int:
    """From the data frame, so that building the bitmaps is timed too."""
    table, rows = as_rows(frame)
    bitmaps = frequent_items(read_attributes(table, {}), rows, LIMITS.least(rows))
    return len(frequent_itemsets(bitmaps.bits, LIMITS.least(rows), LIMITS.items).nodes) - 1


def rules(frame: pd.DataFrame) -> None:
    rows = frame.to_dict("records")
    baskets = [[f"{name}={value}" for name, value in row.items() if value == value] for row in rows]

    def eclat() -> int:
        return len(fim.eclat(baskets, supp=-LIMITS.least(len(frame)), zmax=LIMITS.items))

    found = count_itemsets(frame)
    assert found == eclat(), "the two must do the same job"
    ours, theirs = best_of(lambda: count_itemsets(frame)), best_of(eclat)
    measured = f"{ours * 1000:.0f} ms, {theirs / ours:.1f}x PyFIM's Eclat ({theirs:.2f} s)"
    report(f"{found:,} frequent itemsets (support 0.05, four items)", measured, "5x")

    def mine() -> int:
        return len(mine_rules(frame, LIMITS.support, LIMITS.confidence, max_items=LIMITS.items).rules)

    def mlxtend() -> None:
        itemsets = apriori(pd.get_dummies(frame), LIMITS.support, max_len=LIMITS.items, low_memory=True)
        association_rules(itemsets, len(frame), min_threshold=LIMITS.confidence)

    ours, theirs = best_of(mine), seconds(mlxtend)
    measured = f"{ours * 1000:.0f} ms, {theirs / ours:.0f}x mlxtend ({theirs:.1f} s)"
    report(f"{mine():,} rules from them (confidence 0.8)", measured)
    start = time.perf_counter()
    try:
        mine_rules(frame, 0.0001, LIMITS.confidence)
    except ValueError:
        report("Refusing a support of 0.0001", f"{time.perf_counter() - start:.1f} s")


def scoring(frame: pd.DataFrame) -> None:
    columns = [name for name in frame.columns[:25] if name not in ("Race", "Residence_PUMA")]
    training = frame[frame["Training_Sample"] == "1"]

    def fit_pipeline() -> Pipeline:
        encoder = ColumnTransformer([("all", OneHotEncoder(handle_unknown="ignore"), columns)])
        ridge = LogisticRegressionCV(l1_ratios=(0,), scoring="neg_log_loss", use_legacy_attributes=False)
        return make_pipeline(encoder, ridge).fit(training[columns], training[OUTCOME])

    table = training[[*columns, OUTCOME]]
    ours, theirs = best_of(lambda: train_risk(table, OUTCOME)), best_of(fit_pipeline, 1)
    measured = f"{ours:.2f} s, {theirs / ours:.1f}x a one-hot LogisticRegressionCV ({theirs:.2f} s)"
    report(f"Training on {len(table):,} rows, cross-validated", measured, "2x")

    model, pipeline = train_risk(table, OUTCOME), fit_pipeline()
    people = frame[columns].to_dict("records")
    frames = [frame[columns].iloc[[row]] for row in range(200)]  # made beforehand, in the pipeline's favour
    ours = best_of(lambda: sum(model.score(person).probability for person in people)) / len(people)
    theirs = best_of(lambda: [pipeline.predict_proba(one) for one in frames]) / len(frames)
    measured = f"{ours * 1e6:.1f} us, {theirs / ours:.0f}x a scikit-learn pipeline ({theirs * 1000:.1f} ms)"
    report("Scoring one person, with contributions", measured, "50x")

    many = frame[columns].iloc[np.arange(250_000) % len(frame)]
    ours, theirs = best_of(lambda: score_risk(model, many)), best_of(lambda: pipeline.predict_proba(many), 1)
    report(f"Scoring a table of {len(many):,}", f"{ours:.2f} s, {theirs / ours:.1f}x the pipeline", "2x")


if __name__ == "__main__":
    nij = pd.read_csv(sys.argv[1] if len(sys.argv) > 1 else DATA, dtype=str)
    rules(nij)
    scoring(nij)
