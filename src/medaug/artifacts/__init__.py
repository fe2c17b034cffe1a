"""Files that augmenters require, derived from the training split."""
