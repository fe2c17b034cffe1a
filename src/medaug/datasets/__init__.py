"""Load, validate and split a data set."""
