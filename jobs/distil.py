#!/usr/bin/env python
"""`ray-wsd distil` as a Ray job. With no arguments, it is the recipe of the bundled model."""

from ray_wsd.cli.label_loop import distil

if __name__ == "__main__":
    distil()
