"""A scan fetches vectors from the disk piecemeal, several times as slowly as reading them all."""

import mmap
import os
import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

_LEAST_BYTES = 100 * 2**20
_PROBES = 4


class ReadAhead:
    """For one shard, while it is open."""

    def __init__(self, shard: Path) -> None:
        self._sizes = cache(partial(_worth_reading, shard))
        self._read: set[Path] = set()

    def __call__(self, codes: bool) -> None:
        """Bring its vectors or codes into the system's cache, also after they left it. A failure costs only time."""
        sizes = self._sizes(codes)
        if due := [file for file in sizes if file not in self._read or _has_left_cache(file, sizes[file])]:
            with ThreadPoolExecutor(4) as threads:
                threads.map(_populate, due)
            self._read.update(due)


def _worth_reading(shard: Path, codes: bool) -> dict[Path, int]:
    """None of a small shard's files, or of one that would not fit."""
    sizes = {
        file: size
        for file in shard.glob("segments/*/vector_storage/**/*")
        if ("quantized" in str(file.relative_to(shard))) == codes
        and file.is_file()
        and (size := file.stat().st_size)
    }
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return sizes if _LEAST_BYTES < sum(sizes.values()) < memory / 2 else {}


def _has_left_cache(path: Path, size: int) -> bool:
    """Only Linux can tell."""
    try:
        with path.open("rb", buffering=0) as file:
            for _ in range(_PROBES):
                os.preadv(file.fileno(), [bytearray(1)], random.randrange(size), getattr(os, "RWF_NOWAIT", 0))
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _populate(path: Path) -> None:
    flags = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)
    with path.open("rb") as file:
        mmap.mmap(file.fileno(), 0, flags, mmap.PROT_READ).close()
