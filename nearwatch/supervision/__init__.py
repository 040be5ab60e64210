"""Supervision as people use it: caseloads, records, community totals, drift and training tables."""
