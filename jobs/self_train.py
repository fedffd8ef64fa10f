#!/usr/bin/env python
"""`ray-wsd self-train` as a Ray job: ray job submit -- python jobs/self_train.py --text INPUT"""

from ray_wsd.cli.label_loop import self_train

if __name__ == "__main__":
    self_train()
