"""Canvas, Moodle and plain folders: work comes in, and marks and feedback go out."""
