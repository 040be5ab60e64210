"""Reading the files that people really have: portal exports, spreadsheets and event logs."""
