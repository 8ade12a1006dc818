"""What an audit finds: events, the domain of validity, its statement, and the diagnostics."""
