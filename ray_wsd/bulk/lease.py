"""A lock on S3: an object that its holder keeps rewriting, taken with conditional writes."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple, Self

from botocore.exceptions import BotoCoreError, ClientError

from ray_wsd.bulk.errors import OutputError
from ray_wsd.bulk.lock import in_use
from ray_wsd.core import storage
from ray_wsd.core.storage import s3
from ray_wsd.core.storage.failures import explained

LEASE_SECONDS = 20
_RENEWALS_PER_LEASE = 8
# The object has changed, is being changed, or is gone.
_CONDITION_FAILED = (404, 409, 412)


class _Holder(NamedTuple):
    owner: str
    etag: str
    age: float  # by the server's clock alone


class Lease:
    def __init__(
        self, uri: str, note: Callable[[str], None], seconds: float = LEASE_SECONDS
    ) -> None:
        self._folder = uri.rpartition("/")[0]
        self._client, bucket, key = s3.locate(uri)
        self._object = {"Bucket": bucket, "Key": key}
        self._note = note
        self._seconds = seconds
        self._owner = uuid.uuid4().hex
        self._released = threading.Event()
        self._lost = False
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        with explained("write to", self._folder):
            self._acquire()
        self._renewer.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(BotoCoreError, ClientError):  # then it expires
            holder = self._holder()
            if holder and holder.owner == self._owner:
                self._client.delete_object(**self._object)

    def check(self) -> None:
        if self._lost:
            raise OutputError(
                f"Another run has taken over {storage.redact(self._folder)}, because this one "
                f"could not reach it for {self._seconds} seconds. Let that run finish."
            )

    def _acquire(self) -> None:
        first = holder = self._holder()
        if holder and holder.age <= self._seconds:
            self._note(
                f"Waiting up to {self._seconds} seconds to see whether the last run in "
                f"{storage.redact(self._folder)} is still alive."
            )
        while first and holder and holder.age <= self._seconds:
            time.sleep(self._seconds / _RENEWALS_PER_LEASE / 2)
            holder = self._holder()
            if holder and holder.etag != first.etag:
                raise in_use(self._folder)
        if not self._replace(holder):
            raise in_use(self._folder)

    def _keep_renewing(self) -> None:
        while not self._lost and not self._released.wait(self._seconds / _RENEWALS_PER_LEASE):
            with suppress(BotoCoreError, ClientError):  # it is ours until somebody takes it
                holder = self._holder()
                self._lost = not (holder and holder.owner == self._owner and self._replace(holder))

    def _holder(self) -> _Holder | None:
        try:
            reply = self._client.get_object(**self._object)
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                return None
            raise
        now = parsedate_to_datetime(reply["ResponseMetadata"]["HTTPHeaders"]["date"])
        owner = reply["Body"].read().decode().partition(" ")[0]
        return _Holder(owner, reply["ETag"], (now - reply["LastModified"]).total_seconds())

    def _replace(self, holder: _Holder | None) -> bool:
        condition = {"IfMatch": holder.etag} if holder else {"IfNoneMatch": "*"}
        body = f"{self._owner} {uuid.uuid4().hex}".encode()  # a new ETag each time
        try:
            self._client.put_object(**self._object, Body=body, **condition)
        except ClientError as error:
            if s3.status_of(error) not in _CONDITION_FAILED:
                raise
            # The SDK may have repeated a write that had in fact succeeded.
            holder = self._holder()
            return holder is not None and holder.owner == self._owner
        return True
