"""The statistics. They take arrays, and know nothing of files or charts."""
