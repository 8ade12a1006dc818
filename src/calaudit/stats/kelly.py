"""Moved to `extras`."""

from ..extras.kelly import backtest as backtest
