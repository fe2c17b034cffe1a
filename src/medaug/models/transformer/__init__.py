"""The engine that fine-tunes a pretrained encoder on sentences, pairs or spans."""
