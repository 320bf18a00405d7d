"""glibc keeps what a process frees in the middle of its heap. Other C libraries give it back unasked."""

import ctypes


def return_free_memory() -> None:
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(ctypes.c_size_t(0))
