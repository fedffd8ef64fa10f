"""What the operating system, S3 and the decompressors raise, as one clear error."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from ray_wsd.core.errors import WsdError
from ray_wsd.core.storage.uris import Location, compression_of, redact

# Matched by name, so that none of these libraries is imported just to catch its errors.
_NETWORK_LIBRARIES = ("boto3", "botocore", "requests", "s3transfer", "urllib3")
_DECOMPRESSOR_ERRORS = ("BadGzipFile", "LZMAError", "ZstdError")
_DAMAGED = "the archive is damaged, or is not of the kind that its name says. Get a fresh copy"
_S3_DENIED = "access was refused. Check your AWS credentials and the bucket's policy"
_S3_CAUSES = {
    "403": _S3_DENIED,
    "404": "there is no such object",
    "AccessDenied": _S3_DENIED,
    "ExpiredToken": "the AWS credentials have expired",
    "InvalidAccessKeyId": _S3_DENIED,
    "NoSuchBucket": "there is no such bucket",
    "NoSuchKey": "there is no such object",
    "SignatureDoesNotMatch": _S3_DENIED,
}


class StorageError(WsdError):
    """A file or object that cannot be read, written or listed."""


@contextmanager
def explained(action: str, uri: Location) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = _cause(error, uri)
        if cause is None:
            raise
        # The original may quote a signed URL, so it stays out of tracebacks.
        raise StorageError(f"Cannot {action} {redact(uri)}: {cause}.") from None


def _cause(error: BaseException, uri: Location) -> str | None:
    # smart_open and boto3's uploader wrap the error that says what went wrong.
    if type(error).__name__ == "S3UploadFailedError":
        error = error.__cause__ or error.__context__ or error
    error = getattr(error, "backend_error", error)
    kind = type(error)
    if kind.__module__.partition(".")[0] in _NETWORK_LIBRARIES:
        return _network_cause(error)
    if compression_of(uri):
        if isinstance(error, EOFError):
            return "the archive is cut short. Download or copy it again"
        from_bzip2 = kind is OSError and "Invalid data stream" in str(error)
        if from_bzip2 or kind.__name__ in _DECOMPRESSOR_ERRORS or kind.__module__ == "zlib":
            return _DAMAGED
    if not isinstance(error, OSError):
        return None
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full. Free some space and run the same command again"
    return (error.strerror or str(error)).replace(str(uri), redact(uri)).rstrip(".")


def _network_cause(error: BaseException) -> str:
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        code = str(response.get("Error", {}).get("Code"))
        return _S3_CAUSES.get(code, f"S3 answered {code}")
    if response is not None:
        return f"the server answered {response.status_code} {response.reason}"
    name = type(error).__name__
    if name in ("ParamValidationError", "PartialCredentialsError", "ProfileNotFound"):
        return " ".join(str(error).split()).rstrip(".")
    return f"the connection failed ({name}). Check the address and your network"
