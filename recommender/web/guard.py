"""Keeps other sites' pages from driving the server, and other sites' code out of our page."""

from collections.abc import Iterable
from functools import lru_cache, partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, request

from recommender.web.failures import Refusal

BASE_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


def install(app: Flask, host_names: Iterable[str]) -> None:
    app.before_request(partial(_check_request, frozenset({"localhost", *map(str.lower, host_names)})))
    app.after_request(_add_headers)


def _check_request(host_names: frozenset[str]) -> None:
    environ = request.environ
    host = environ.get("HTTP_HOST", "localhost")  # browsers always send one
    if not _is_our_host(host, host_names):
        raise Refusal(403, "Host", "the server does not go by this name; start it with --allow-host NAME")
    if _is_from_another_site(environ, host) and not _is_a_followed_link(environ):
        raise Refusal(403, "Origin", "pages of other sites may not use this server")


@lru_cache(maxsize=16)
def _is_our_host(host: str, names: frozenset[str]) -> bool:
    """Another site can point its own name at us (DNS rebinding), but it cannot do that with an address."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or bool(ip_address(name))
    except ValueError:
        return False


def _is_from_another_site(environ: dict[str, Any], host: str) -> bool:
    if site := environ.get("HTTP_SEC_FETCH_SITE"):
        return site not in ("same-origin", "none")
    # Browsers send that header only to loopback and over HTTPS, but they send Origin with every POST.
    origin = environ.get("HTTP_ORIGIN")
    return origin is not None and origin.partition("://")[2].lower() != host.lower()


def _is_a_followed_link(environ: dict[str, Any]) -> bool:
    return environ["REQUEST_METHOD"] == "GET" and environ.get("HTTP_SEC_FETCH_DEST") == "document"


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", BASE_POLICY)
    response.headers.add("X-Content-Type-Options", "nosniff")
    return response
