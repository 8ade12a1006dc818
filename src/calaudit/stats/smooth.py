"""Moved to `extras`."""

from ..extras.smooth import smooth_ece as smooth_ece
