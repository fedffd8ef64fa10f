"""Labelled corpora, word vectors and their downloads."""
