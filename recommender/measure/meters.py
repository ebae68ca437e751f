"""What the operating system says this process has used."""

import ctypes
import gc
import sys
from pathlib import Path

import psutil

from recommender.units import MB

_LINUX = sys.platform == "linux"
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # glibc only


def release_free_memory() -> None:
    """Hand freed memory back, or the next fit would reuse it and seem to need none."""
    gc.collect()
    if _malloc_trim:
        _malloc_trim(0)


def resident_mb() -> float:
    return _status_mb("VmRSS") if _LINUX else psutil.Process().memory_info().rss / MB


def library_mb() -> float:
    """The part of the resident size that is library code, paged in at its first use."""
    return _status_mb("RssFile") if _LINUX else 0.0


def reset_peak() -> None:
    if _LINUX:
        Path("/proc/self/clear_refs").write_text("5")


def peak_mb() -> float:
    """The high-water mark since `reset_peak`. Off Linux the engine's samples have to find the peak."""
    return _status_mb("VmHWM") if _LINUX else resident_mb()


def traffic_mb() -> float | None:
    """Bytes read and written so far, whether or not the page cache served them. Linux only."""
    if not _LINUX:
        return None
    counters = psutil.Process().io_counters()
    return (counters.read_chars + counters.write_chars) / MB


def _status_mb(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition(f"\n{field}:")[2].split(maxsplit=1)[0]) / 1024
