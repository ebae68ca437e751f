"""Waiting for what another process does."""

import time

import psutil


def eventually(condition, seconds=60):
    given_up = time.monotonic() + seconds
    while not condition() and time.monotonic() < given_up:
        time.sleep(0.05)
    return condition()


def all_end(processes):
    return eventually(lambda: not any(map(_is_running, processes)), seconds=30)


def _is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
