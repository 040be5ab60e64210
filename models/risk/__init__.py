"""Recidivism risk: a readable logistic model, how it is fitted and how it is judged."""
