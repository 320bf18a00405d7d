"""What compressed files and archives hold, streamed, and refused as soon as it expands past the limit."""

import bz2
import gzip
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from types import SimpleNamespace
from typing import IO, cast

from symptomrank.errors import CutShortError, InputError, TooLargeError
from symptomrank.formats.source import Read
from symptomrank.limits import ARCHIVE_EXPANSION

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ALWAYS_ALLOWED_BYTES = 4 * 2**20
_ENCRYPTED = 0x1
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    EOFError,
    NotImplementedError,
    ValueError,
)

COMPRESSIONS: dict[str, Callable[[IO[bytes]], Read]] = {
    ".gz": lambda file: gzip.GzipFile(fileobj=file, mode="rb").read,
    ".bz2": lambda file: bz2.BZ2File(file).read,
    ".xz": lambda file: lzma.LZMAFile(file).read,  # noqa: SIM115
    # Reddit's dumps are packed with a window of 2 GB.
    ".zst": lambda file: zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: 31}).read,
}


class Meter:
    """Counts the bytes that come out of a file, against those read from the disk."""

    def __init__(self, file: BufferedReader, name: str, on_bytes: Callable[[int], None] | None) -> None:
        self._file, self._name, self._on_bytes = file, name, on_bytes
        self._size = os.fstat(file.fileno()).st_size
        self._total = 0

    def watch(self, read: Read) -> Read:
        def watched(size: int) -> bytes:
            with _undamaged(self._name):
                data = read(size)
            self._total += len(data)
            position = self._file.tell()
            self._check(self._total, position)
            if self._on_bytes:
                self._on_bytes(position)
            return data

        return watched

    def check_whole(self, size: int) -> None:
        """For a format that states its own size, and is not read from start to end."""
        self._check(size, self._size)

    def count_whole(self, size: int, share: float) -> None:
        self._total += size
        self.check_whole(self._total)
        if self._on_bytes:
            self._on_bytes(int(min(share, 1) * self._size))

    def _check(self, size: int, packed: int) -> None:
        if size > max(ARCHIVE_EXPANSION * packed, _ALWAYS_ALLOWED_BYTES):
            raise TooLargeError(
                f"{self._name} expands past the limit of {ARCHIVE_EXPANSION} times its size. "
                "If you trust it, unpack it, or save it as CSV, and name the files."
            )


def decompressed(read: Read, suffix: str) -> Read:
    return COMPRESSIONS[suffix](cast(IO[bytes], SimpleNamespace(read=read)))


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
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # gzip and bz2 raise one with no number.
            raise
        raise CutShortError(
            f"{name} is cut short, damaged, or not the archive that its suffix says."
        ) from None
