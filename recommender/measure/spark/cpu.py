"""The CPU time of the driver's own work."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

# Compiling and collecting garbage follow the age of the JVM, not the fit. Listeners are the measuring.
_HOUSEKEEPING = ("C1 Compiler", "C2 Compiler", "Sweeper", "GC Thread", "G1 ", "VM Thread", "spark-listener")

# Only Linux gives the names of another process's threads.
SEES_JVM_THREADS = psutil.LINUX


def driver_cpu_seconds(jvm: psutil.Process) -> float:
    """So far, in this process and its JVM. Subtracting from the total keeps threads that have ended."""
    if not SEES_JVM_THREADS:
        return time.process_time()
    housekeeping = 0.0
    for thread in jvm.threads():
        with suppress(OSError):  # the thread has ended
            if Path(f"/proc/{jvm.pid}/task/{thread.id}/comm").read_text().startswith(_HOUSEKEEPING):
                housekeeping += thread.user_time + thread.system_time
    total = jvm.cpu_times()
    return time.process_time() + total.user + total.system - housekeeping
