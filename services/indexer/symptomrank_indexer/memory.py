"""How the process's memory is looked after in a long run."""

import ctypes
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 50_000


def return_free_memory() -> None:
    """glibc keeps what a process frees in the middle of its heap. Other C libraries give it back unasked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(ctypes.c_size_t(0))


@contextmanager
def rare_collections() -> Iterator[None]:
    """A batch of sentences is then freed before the garbage collector looks at it."""
    usual = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
