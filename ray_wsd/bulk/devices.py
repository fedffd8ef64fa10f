"""The device that one worker runs on."""

import sys


def worker_device(wanted: str) -> str:
    """For "auto", this is "cuda" where Ray has given this process a GPU that PyTorch can use."""
    if wanted != "auto":
        return wanted
    # An actor that asked for no GPU still sees every card, so only Ray can say.
    ray = sys.modules.get("ray")
    if not (ray and ray.is_initialized() and ray.get_gpu_ids()):
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
