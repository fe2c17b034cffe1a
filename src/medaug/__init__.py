"""Which data augmentation helps, how much of it, and whether the gain beats seed noise."""
