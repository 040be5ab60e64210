"""The analyst's tools, over files, data frames or a live store."""
