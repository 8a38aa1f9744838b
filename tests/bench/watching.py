"""--watch on 1,000 nodes. The server is a stand-in, since a real one needs many minutes for 100,000 changes."""
from __future__ import annotations

import json
import os
import queue
import subprocess
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Iterator

from lab.api import KINDS, Object
from lab.plugin import Plugin

from . import objects
from .measure import judge

_KIND_OF = {kind.plural: name for name, kind in KINDS.items()}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.objects = list(objects.cluster(1000))
        self.events: dict[str, queue.Queue[bytes]] = {kind: queue.Queue(1000) for kind in KINDS}

    def send(self, change: str, obj: Object) -> None:
        self.events[obj["kind"]].put(json.dumps({"type": change, "object": obj}).encode() + b"\n")


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        kind = None if "metrics" in path else _KIND_OF.get(path.rpartition("/")[2])
        self.send_response(200 if kind else 404)
        self.end_headers()
        if kind and "watch=true" not in query:
            items = [each for each in self.server.objects if each["kind"] == kind]
            head = {"kind": f"{kind}List", "metadata": {"resourceVersion": "1"}}
            self.wfile.write(json.dumps({**head, "items": items}).encode())
        while kind and "watch=true" in query:
            self.wfile.write(self.server.events[kind].get())

    def log_message(self, *_: Any) -> None:
        pass


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _churn(pods: list[Object]) -> Iterator[tuple[str, Object]]:
    """Each pod in turn changes twice, and is then replaced by one of a new name, which changes once."""
    for number in range(10**6):
        old = pods[number % len(pods)]
        new = {**old, "metadata": {**old["metadata"], "name": f"replacement-{number:020}", "uid": str(uuid.uuid4())}}
        for phase in ("Unknown", "Running"):
            yield "MODIFIED", {**old, "status": {**old["status"], "phase": phase}}
        yield from (("DELETED", old), ("ADDED", {**new, "status": {"phase": "Pending"}}), ("MODIFIED", new))
        pods[number % len(pods)] = new


def watching(plugin: Plugin) -> None:
    server = _Server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    words = [objects.TARGET, "-n", objects.NAMESPACE, "-w", "-o", "json", "-s", address]
    with subprocess.Popen([plugin.path, *words], stdout=subprocess.PIPE, env={"KUBECONFIG": os.devnull}) as process:
        try:
            _measure(server, process)
        finally:
            process.kill()


def _measure(server: _Server, process: subprocess.Popen[bytes]) -> None:
    reports: queue.Queue[bytes] = queue.Queue()

    def collect() -> None:
        for line in process.stdout or ():
            reports.put(line)

    def seconds_to_show(name: str) -> float:
        node = next(each for each in server.objects if each["kind"] == "Node")
        start = time.perf_counter()
        server.send("ADDED", {**node, "metadata": {"name": name}, "status": {}})
        while name.encode() not in reports.get(timeout=60):
            continue
        return time.perf_counter() - start

    threading.Thread(target=collect, daemon=True).start()
    reports.get(timeout=120)
    print("Watching one pod among 1,000 nodes")
    before = _cpu_seconds(process.pid)
    time.sleep(31)
    judge("idle, in percent of a core", (_cpu_seconds(process.pid) - before) / 31 * 100, 2)
    judge("seconds until a change is shown", max(seconds_to_show(f"added-{each}") for each in range(5)), 2)

    changes = _churn([each for each in server.objects if each["kind"] == "Pod" and "nodeName" in each["spec"]])
    sizes = []
    for round_ in range(11):
        for _ in range(10_000):
            server.send(*next(changes))
        seconds_to_show(f"after-{round_}-")
        sizes.append(_megabytes(process.pid))
    print("  MB after each 10,000 pod changes:", *(f"{size:.0f}" for size in sizes))
    judge("memory after 100,000 more changes, over that before", sizes[-1] / sizes[0], 1.1)
