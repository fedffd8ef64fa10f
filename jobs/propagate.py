#!/usr/bin/env python
"""`ray-wsd propagate` as a Ray job: ray job submit -- python jobs/propagate.py OUT --seeds ..."""

from ray_wsd.cli.propagate import propagate

if __name__ == "__main__":
    propagate()
