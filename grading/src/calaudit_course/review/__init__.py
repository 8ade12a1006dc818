"""What people do with graded work: statuses, marking, feedback and the class summary."""
