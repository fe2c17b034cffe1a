"""Configure and measure this process's memory use."""

import ctypes
import gc
import os
import platform
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def configure_allocator() -> None:
    """This affects the whole process, so only entry points call it, before they allocate a tensor."""
    # oneDNN keeps a kernel and its scratch memory for each shape that it has seen.
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch then asks Linux for huge pages
    if platform.libc_ver()[0] == "glibc":
        # By default, glibc returns each large tensor to the kernel, and faults it in again at the next step.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def release_free_memory() -> None:
    """Tensors of varying shapes fragment the heap, which would otherwise grow with every epoch."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """While many long-lived objects are allocated, the cycle collector would traverse them repeatedly."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def get_peak_memory_mb() -> int:
    if sys.platform == "linux":  # there, getrusage would count the parent's peak too
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) >> 10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak >> 20 if sys.platform == "darwin" else peak >> 10
