"""The instructor's tools, built on nbgrader's own folders and gradebook."""
