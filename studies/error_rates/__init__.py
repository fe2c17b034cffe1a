"""The error rates of verdicts, on simulated studies and on real data."""
