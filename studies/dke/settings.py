"""The tables that this study's rule writes."""

TABLES = [r"[^/.]+_filter"]
