"""Moved to `extras`."""

from ..extras.drift import drift as drift
