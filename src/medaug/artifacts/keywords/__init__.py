"""The artifacts of `keyword`: TF-IDF keywords, word vectors, nearest neighbours, and the swapped texts."""
