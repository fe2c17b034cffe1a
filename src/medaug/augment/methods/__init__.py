"""The built-in augmenters, one to a file and named after it."""
