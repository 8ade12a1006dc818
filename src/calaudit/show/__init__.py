"""Charts, the report, the widgets and the terminal. They show an `Audit`, and compute nothing."""
