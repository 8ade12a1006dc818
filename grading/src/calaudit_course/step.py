"""The earlier name of cells.py."""

from .cells import cell_name, is_test, is_written, printed  # noqa: F401
