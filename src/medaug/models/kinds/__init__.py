"""Model kinds, one module for each."""
