"""Local paths and URIs alike: file://, s3://, and http(s):// for reading.

Every failure is a StorageError whose message holds no credentials. boto3 and smart_open are
imported only when a path needs them.
"""

from ray_wsd.core.storage.failures import StorageError
from ray_wsd.core.storage.files import (
    delete,
    exists,
    list_files,
    open_binary,
    publish,
    read_bytes,
    scan,
    stat,
    write_bytes,
)
from ray_wsd.core.storage.uris import (
    FileInfo,
    Location,
    absolute,
    compression_of,
    is_remote,
    join,
    name_of,
    redact,
    resolve,
    scheme_of,
)

__all__ = [
    "FileInfo",
    "Location",
    "StorageError",
    "absolute",
    "compression_of",
    "delete",
    "exists",
    "is_remote",
    "join",
    "list_files",
    "name_of",
    "open_binary",
    "publish",
    "read_bytes",
    "redact",
    "resolve",
    "scan",
    "scheme_of",
    "stat",
    "write_bytes",
]
