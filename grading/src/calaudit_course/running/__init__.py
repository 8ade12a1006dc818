"""Running submissions: the sandbox, its limits, the marks and their records."""
