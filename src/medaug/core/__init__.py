"""Records, errors, files, registries and devices."""
