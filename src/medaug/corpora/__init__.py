"""Benchmark corpora. They are registered by name, and no other package imports them."""
