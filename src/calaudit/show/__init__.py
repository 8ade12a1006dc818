"""How an audit is shown: the statement, the charts, the report and the terminal."""
