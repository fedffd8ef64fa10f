import time

import pytest

from ray_wsd.bulk.errors import OutputError
from ray_wsd.bulk.lease import Lease
from ray_wsd.core import storage

SECONDS = 2


def lease(bucket):
    return Lease(f"{bucket}/out/.lock", print, SECONDS)


def test_a_living_holder_keeps_the_lease_and_then_frees_it(bucket):
    with lease(bucket) as held:
        time.sleep(SECONDS + 1)
        with pytest.raises(OutputError, match="Another run is writing"), lease(bucket):
            pass
        held.check()
    assert storage.list_files(bucket) == []


def test_the_lease_of_a_dead_holder_expires(bucket, capsys):
    storage.write_bytes(f"{bucket}/out/.lock", b"dead driver")
    with lease(bucket):
        assert not storage.read_bytes(f"{bucket}/out/.lock").startswith(b"dead")
    assert "Waiting" in capsys.readouterr().out


def test_a_holder_that_was_replaced_stops_and_leaves_the_new_lease(bucket, wait_until):
    with pytest.raises(OutputError, match="taken over"), lease(bucket) as held:
        storage.write_bytes(f"{bucket}/out/.lock", b"new driver")
        wait_until(held.check)
    assert storage.read_bytes(f"{bucket}/out/.lock") == b"new driver"
