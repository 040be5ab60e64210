"""Alerts and watch zones, measured on history with no look-ahead."""
