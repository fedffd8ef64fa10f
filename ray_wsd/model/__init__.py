"""The network, its training loop, its folder and the annotator."""
