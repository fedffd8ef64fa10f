"""Run at the start of a test's child processes, as sitecustomize: some texts break the annotator.

CRASH kills the process. RAISE raises. HOLD waits for as long as the file $HOLD_FILE exists, and
first writes its process id to $HOLD_FILE.pid.
"""

import os
import signal
import sys
import time
from importlib.machinery import PathFinder
from pathlib import Path


def with_faults(annotate_records):
    def annotate(self, records, **options):
        rows = records.select(["text", "error"]).to_pylist()
        text = " ".join(row["text"] for row in rows if not row["error"])
        if "CRASH" in text:
            os.kill(os.getpid(), signal.SIGKILL)
        if "RAISE" in text:
            raise MemoryError("no room")
        hold = os.environ.get("HOLD_FILE")
        if "HOLD" in text and hold and Path(hold).exists():
            Path(f"{hold}.draft").write_text(str(os.getpid()))
            Path(f"{hold}.draft").replace(f"{hold}.pid")
            while Path(hold).exists():
                time.sleep(0.05)
        return annotate_records(self, records, **options)

    return annotate


class OnImport:
    def find_spec(self, name, path, target=None):
        if name != "ray_wsd.model.annotator":
            return None
        spec = PathFinder.find_spec(name, path)
        run = spec.loader.exec_module

        def run_and_break(module):
            run(module)
            module.Annotator.annotate_records = with_faults(module.Annotator.annotate_records)

        spec.loader.exec_module = run_and_break
        return spec


sys.meta_path.insert(0, OnImport())
