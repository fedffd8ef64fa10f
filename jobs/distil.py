#!/usr/bin/env python
"""`ray-wsd distil` as a Ray job."""

from ray_wsd.cli.label_loop import distil

if __name__ == "__main__":
    distil()
