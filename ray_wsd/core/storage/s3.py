"""S3 and stores like it. The AWS SDK finds the credentials and AWS_ENDPOINT_URL."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import ClientError

from ray_wsd.core.storage.failures import StorageError
from ray_wsd.core.storage.uris import FileInfo

_URI = re.compile(
    r"[^:]+://(?:(?P<user>[^/:@]+):(?P<secret>[^@]*)@)?(?P<bucket>[\w.-]+)(?:/(?P<key>.*))?",
    re.DOTALL,
)


def locate(uri: str) -> tuple[Any, str, str]:
    """The client, bucket and key."""
    match = _URI.fullmatch(uri)
    if not match:
        raise StorageError(
            "An S3 address must read s3://BUCKET/KEY. Name another server in AWS_ENDPOINT_URL."
        )
    settings = tuple(item for item in os.environ.items() if item[0].startswith("AWS_"))
    client = _client(match["user"], match["secret"], settings, os.getpid())
    return client, match["bucket"], match["key"] or ""


@cache
def _client(user: str | None, secret: str | None, *_cache_key: object) -> Any:
    session = boto3.Session(aws_access_key_id=user, aws_secret_access_key=secret)
    config = Config(retries={"mode": "standard"}, connect_timeout=10)
    if session.get_credentials() is None:  # public buckets need none
        config = config.merge(Config(signature_version=UNSIGNED))
    return session.client("s3", config=config)


def status_of(error: ClientError) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"]


def stat(uri: str) -> FileInfo | None:
    client, bucket, key = locate(uri)
    if not key or key.endswith("/"):
        return None
    try:
        head = client.head_object(Bucket=bucket, Key=key)
    except ClientError as error:
        if status_of(error) == 404:
            return None
        raise
    return FileInfo(uri, head["ContentLength"], head["ETag"].strip('"'))


def scan(folder: str, *, recursive: bool = True) -> Iterator[FileInfo]:
    folder = folder.rstrip("/") + "/"
    client, bucket, prefix = locate(folder)
    query = {"Bucket": bucket, "Prefix": prefix} | ({} if recursive else {"Delimiter": "/"})
    for page in client.get_paginator("list_objects_v2").paginate(**query):
        for item in page.get("Contents", ()):
            if not item["Key"].endswith("/"):  # consoles mark folders with empty objects
                uri = folder + item["Key"].removeprefix(prefix)
                yield FileInfo(uri, item["Size"], item["ETag"].strip('"'))


def open_object(uri: str) -> IO[bytes]:
    import smart_open.s3

    client, bucket, key = locate(uri)
    return cast(IO[bytes], smart_open.s3.open(bucket, key, "rb", client=client))


def upload(path: Path, uri: str) -> None:
    client, bucket, key = locate(uri)
    client.upload_file(str(path), bucket, key)


def delete(uri: str) -> None:
    client, bucket, key = locate(uri)
    client.delete_object(Bucket=bucket, Key=key)
