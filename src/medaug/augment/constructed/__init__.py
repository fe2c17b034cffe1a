"""Pairs of a true and a minimally different false statement, built from a trial report."""
