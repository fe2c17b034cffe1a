"""Score predictions, and tell differences from noise."""
