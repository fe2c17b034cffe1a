"""The table that this study writes."""

TABLES = ["error_rates"]
