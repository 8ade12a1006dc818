"""What is built on the method: tables, scores, checks, drift, repairs and staking."""
