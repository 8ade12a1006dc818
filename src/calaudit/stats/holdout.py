"""Moved to `extras`."""

from ..extras.holdout import trial as trial
from ..extras.repairs import apply_each as apply_each
from ..extras.repairs import fit_each as fit_each
