"""Tables of cases: in memory, and as CSV files, workbooks and data frames."""
