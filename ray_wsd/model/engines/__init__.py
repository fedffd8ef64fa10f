"""Ways to run a trained network: int8 on ONNX Runtime, or PyTorch on a CPU or GPU."""
