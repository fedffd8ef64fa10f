"""The network in PyTorch: encoders, the sense head, and sense vectors."""
