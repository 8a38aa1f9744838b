"""A TLS front for the real API server, which passes each request on unless a rule spoils it."""
from __future__ import annotations

import json
import socket
import ssl
import struct
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Callable
from urllib.parse import parse_qsl, urlsplit

from .api import Object
from .control_plane import ControlPlane
from .credentials import write_kubeconfig


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    # How it ends: "whole"; or after half the body with "cut" (a close), "unframed" (a close that is a legal end for
    # HTTP) or "stall"; or before any reply with "reset" or "silence".
    ending: str = "whole"


def status(code: int, message: str = "injected", **headers: str) -> Reply:
    body = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": message, "code": code}
    return Reply(code, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})


@dataclass
class Request:
    plane: ControlPlane
    target: str
    headers: dict[str, str]  # By lower-case name.

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query))

    def forward(self, ending: str = "whole") -> Reply:
        """The real server's reply to `target` and `headers` as they are now."""
        connection = self.plane.connect()
        passed = {k: v for k, v in self.headers.items() if k in ("accept", "authorization") or "impersonate" in k}
        connection.request("GET", self.target, headers=passed)
        response = connection.getresponse()
        reply = Reply(response.status, response.read(), {"Content-Type": response.headers["Content-Type"]}, ending)
        connection.close()
        return reply


Rule = Callable[[Request], Reply | None]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FaultProxy

    def do_GET(self) -> None:
        request = Request(self.server.plane, self.path, {name.lower(): value for name, value in self.headers.items()})
        self.server.requests.append(request)
        reply = self.server.rule(request) or request.forward()
        self.close_connection = reply.ending != "whole"
        if reply.ending == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        elif reply.ending != "silence":
            self.send_response(reply.status)
            length = str(len(reply.body))
            framing = {"Connection": "close"} if reply.ending == "unframed" else {"Content-Length": length}
            for name, value in {**reply.headers, **framing}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body if reply.ending == "whole" else reply.body[:len(reply.body) // 2])
        if reply.ending == "unframed":
            self.request.unwrap()
        if reply.ending in ("stall", "silence"):
            self.server.closing.wait()

    def log_message(self, *_: Any) -> None:
        pass


class FaultProxy(ThreadingHTTPServer):
    """A context manager. `requests` is all that it was asked; it knows no method but GET."""
    request_queue_size = 64

    def __init__(self, plane: ControlPlane, rule: Rule = lambda _: None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.plane, self.rule = plane, rule
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.closing = threading.Event()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(plane.authority, plane.authority.with_suffix(".key"))
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def kubeconfig(self, user: Object | None = None, prefix: str = "") -> Path:
        return write_kubeconfig(self.plane.dir / f"proxy-{self.server_port}.kubeconfig", self.url + prefix,
                                self.plane.authority, user or {"token": "viewer-token"})

    def handle_error(self, *_: Any) -> None:
        """Clients hang up on spoilt replies."""

    def __enter__(self) -> FaultProxy:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
