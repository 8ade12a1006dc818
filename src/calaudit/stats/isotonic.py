"""Moved to `extras`."""

from ..extras.corp import corp as corp
