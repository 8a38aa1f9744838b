"""An HTTP CONNECT and SOCKS5 proxy that leads to one port on loopback, whatever host it is asked for."""
from __future__ import annotations

import base64
import contextlib
import select
import socket
import socketserver
import threading


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0
    server: Tunnel

    def handle(self) -> None:
        socks = self.request.recv(1, socket.MSG_PEEK) == b"\x05"
        self.server.asked.append(self._socks() if socks else self._connect())
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.destination)) as far:
            other = {self.request: far, far: self.request}
            fate, self.server.fate = self.server.fate, None
            relayed = 0
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                relayed += len(data)
                if not fate or relayed < 6000:
                    other[ready].sendall(data)
                elif fate == "close":
                    break

    def _connect(self) -> str:
        host, login = self.rfile.readline().decode().split()[1].rpartition(":")[0], ""
        while line := self.rfile.readline().decode().strip():
            if line.lower().startswith("proxy-authorization:"):
                login = base64.b64decode(line.split()[-1]).decode() + "@"
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        return login + host

    def _socks(self) -> str:
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        by_name = self.rfile.read(4)[3] == 3
        host = self.rfile.read(self.rfile.read(1)[0]).decode() if by_name else socket.inet_ntoa(self.rfile.read(4))
        self.rfile.read(2)
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return host


class Tunnel(socketserver.ThreadingTCPServer):
    """A context manager. `asked` has the host of each connection, after any "user:password@".

    With a `fate` of "close" or "freeze", the first connection meets it a little after its TLS handshake."""
    daemon_threads = True

    def __init__(self, destination: int, fate: str | None = None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.destination, self.fate = destination, fate
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.asked: list[str] = []

    def __enter__(self) -> Tunnel:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
