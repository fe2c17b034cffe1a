"""Segmentation, lexicon, verbs and numbers of English text."""
