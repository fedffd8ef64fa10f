#!/usr/bin/env python
"""`ray-wsd train` as a Ray job. With no arguments, it trains the default preset."""

from ray_wsd.cli.train import train

if __name__ == "__main__":
    train()
