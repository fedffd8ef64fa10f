#!/usr/bin/env python
"""`ray-wsd embed` as a Ray job: ray job submit -- python jobs/embed.py train INPUT... -o DIR"""

from ray_wsd.cli.embed import embed

if __name__ == "__main__":
    embed()
