"""Task kinds: their targets, predictions and scores."""
