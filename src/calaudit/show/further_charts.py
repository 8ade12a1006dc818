"""The former name of `extra_charts`."""

from .extra_charts import corp_curve, drift_chart, staking_chart

__all__ = ["corp_curve", "drift_chart", "staking_chart"]
