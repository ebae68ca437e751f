"""A server of our own on loopback, and clients light enough not to be what is measured."""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil

from recommender.units import MB

CLIENTS = 16


class Server(NamedTuple):
    port: int
    process: psutil.Process

    @property
    def resident_mb(self) -> float:
        family = [self.process, *self.process.children(recursive=True)]
        return sum(member.memory_info().rss for member in family) / MB


class Load(NamedTuple):
    per_second: float
    errors: int


@contextmanager
def running_server() -> Iterator[Server]:
    command = [sys.executable, "-m", "recommender", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            address = process.stdout and re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())
            assert address, "the server did not say where it listens"
            yield Server(int(address[1]), psutil.Process(process.pid))
        finally:
            process.terminate()


def apply_load(server: Server, path: str, bodies: list) -> Load:
    """One request for each body. A body of `None` is a GET."""
    requests = iter([_request(server.port, path, body) for body in bodies])

    async def client() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        errors = 0
        for request in requests:
            writer.write(request)
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            errors += head.split()[1] != b"200"
        writer.close()
        return errors

    async def clients() -> int:
        return sum(await asyncio.gather(*(client() for _ in range(CLIENTS))))

    start = time.perf_counter()
    errors = asyncio.run(clients())
    return Load(len(bodies) / (time.perf_counter() - start), errors)


def _request(port: int, path: str, body: object) -> bytes:
    if body is None:
        return f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode()
    content = json.dumps(body)
    return (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n{content}"
    ).encode()
