"""A study as the config describes it: its settings, its files and what each file depends on."""
