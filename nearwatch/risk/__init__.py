"""Training, applying and judging risk models and rules, on files and data frames."""
