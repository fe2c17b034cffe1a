"""Keep only generated rows whose label can be trusted."""
