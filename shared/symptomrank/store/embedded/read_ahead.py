"""A filtered scan fetches vectors from the disk piecemeal, several times as slowly as reading them all."""

import mmap
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_LEAST_BYTES = 100 * 2**20


def read_ahead(shard: Path, codes: bool) -> None:
    """Bring a large shard's vectors or codes into the system's cache, if they fit. A failure costs only time."""
    found = shard.glob("segments/*/vector_storage/**/*")
    files = [
        file for file in found if file.is_file() and ("quantized" in str(file.relative_to(shard))) == codes
    ]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if _LEAST_BYTES < sum(file.stat().st_size for file in files) < memory / 2:
        with ThreadPoolExecutor(4) as threads:
            threads.map(_populate, files)


def _populate(path: Path) -> None:
    flags = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)
    with path.open("rb") as file:
        mmap.mmap(file.fileno(), 0, flags, mmap.PROT_READ).close()
