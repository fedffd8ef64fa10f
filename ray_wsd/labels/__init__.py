"""Better labels from annotated text: self-training and propagation."""
