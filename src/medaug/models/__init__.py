"""Train, store and apply models."""
