"""Near repeats as people ask for them: the Knox table, flows and watch zones."""
