"""The charts as Vega-Lite specs, which are plain dicts. `show/charts.py` wraps them for Altair.

The report draws from these directly, because importing Altair can take longer than all the rest.
"""
