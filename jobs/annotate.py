#!/usr/bin/env python
"""`ray-wsd annotate` as a Ray job: ray job submit -- python jobs/annotate.py INPUT... -o OUT"""

from ray_wsd.cli.annotate import annotate

if __name__ == "__main__":
    annotate()
