"""What goes beyond the verdicts: scores, calibration without bins, drift, repairs and staking."""
