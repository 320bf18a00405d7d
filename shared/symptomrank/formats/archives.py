"""The files inside a `.gz` or `.zip`, streamed, and refused as soon as they expand past the limit."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from types import SimpleNamespace
from typing import IO, cast

from symptomrank.errors import InputError, TooLargeError
from symptomrank.formats.source import Read
from symptomrank.limits import ARCHIVE_EXPANSION

_ALWAYS_ALLOWED_BYTES = 4 * 2**20
_ENCRYPTED = 0x1
_DAMAGE = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Meter:
    """Counts the bytes that come out of a file, against those read from the disk."""

    def __init__(self, file: BufferedReader, name: str, on_bytes: Callable[[int], None] | None) -> None:
        self._file, self._name, self._on_bytes = file, name, on_bytes
        self._total = 0

    def watch(self, read: Read) -> Read:
        def watched(size: int) -> bytes:
            with _undamaged(self._name):
                data = read(size)
            self._total += len(data)
            position = self._file.tell()
            if self._total > max(ARCHIVE_EXPANSION * position, _ALWAYS_ALLOWED_BYTES):
                raise TooLargeError(
                    f"{self._name} expands past the limit of {ARCHIVE_EXPANSION} times its size. "
                    "If you trust it, unpack it and name the files."
                )
            if self._on_bytes:
                self._on_bytes(position)
            return data

        return watched


def gunzipped(read: Read) -> Read:
    return gzip.GzipFile(fileobj=cast(IO[bytes], SimpleNamespace(read=read)), mode="rb").read


def zip_members(file: BufferedReader, name: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Read]]:
    """Each member's name and bytes, in the order of the disk. Nothing is unpacked onto it."""
    with _undamaged(name), zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.header_offset):
            if member.filename.endswith("/") or not wanted(member.filename):
                continue
            # zipfile can't bound the memory that the other methods take.
            if member.flag_bits & _ENCRYPTED or member.compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            ):
                raise InputError(f"{name} has a password, or is not packed with Deflate. Unpack it first.")
            with archive.open(member) as stream:
                yield member.filename, stream.read


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise InputError(f"{name} is cut short, damaged, or not the archive that its suffix says.") from None
