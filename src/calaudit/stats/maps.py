"""Moved to `extras`."""

from ..extras.repairs import METHODS as METHODS
from ..extras.repairs import Parameters as Parameters
from ..extras.repairs import apply as apply
