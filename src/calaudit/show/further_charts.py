"""The diagnostics as Altair charts, for the optional notebooks."""

from .charts import for_altair
from .specs import diagnostics

corp_curve = for_altair(diagnostics.corp_curve)
drift_chart = for_altair(diagnostics.drift_chart)
staking_chart = for_altair(diagnostics.staking_chart)
