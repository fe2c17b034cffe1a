"""Turn scores into tables."""
