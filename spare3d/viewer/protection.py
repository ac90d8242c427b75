"""Keeping other web sites, open in the same browser, from reading or writing through ours."""

import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

LARGEST_REQUEST = 64 * 1024
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # a participant's address is a secret
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Hosts:
    """The names that the server answers to. Any other may be a stranger's, pointed at us."""

    address: str = "127.0.0.1"  # that it listens on
    names: frozenset[str] = frozenset({"localhost"})

    @classmethod
    def of(cls, address: str, names: Iterable[str]) -> "Hosts":
        own = [] if ip_address(address).is_loopback else [socket.gethostname()]
        return cls(address, frozenset(n.strip().lower() for n in ["localhost", *own, *names]))

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.address).is_loopback

    @property
    def shown(self) -> str:
        if ip_address(self.address).is_unspecified:
            return socket.gethostname()
        return f"[{self.address}]" if ":" in self.address else self.address

    def admits(self, host: str) -> bool:
        """`host` is a Host header. A number cannot be pointed anywhere, as a name can."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or ip_address(name).is_loopback or not self.is_loopback
        except ValueError:
            return False


def _is_cross_site() -> bool:
    """Browsers send one of these two headers with every write, and pages cannot forge them."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] != request.host


def protect(app: Flask, hosts: Hosts) -> None:
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST

    @app.before_request
    def refuse_strangers() -> Response | None:
        if not hosts.admits(request.host):
            words = "This server does not answer to that name. Start it with --allow-host NAME.\n"
            return Response(words, 400, mimetype="text/plain")
        if request.method not in ("GET", "HEAD", "OPTIONS") and _is_cross_site():
            abort(403, "Another site may not write here.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        # The next server on this port may hold another release with the same ids.
        response.headers.setdefault("Cache-Control", "no-store")
        return response
