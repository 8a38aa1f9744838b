"""Draws the README's picture: the demo's answer, as a terminal receives it."""
from __future__ import annotations

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
from collections.abc import Iterator
from html import escape
from pathlib import Path

from .plugin import ROOT, Plugin

SNAPSHOT = ROOT / "docs" / "demo" / "stuck-rollout.json"
PICTURE = SNAPSHOT.with_suffix(".svg")
QUESTION = ["deploy/api", "-n", "shop"]
COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN = 100, 8.4, 19, 16
STYLES = {"1": 'fill="#ffffff" font-weight="bold"', "2": 'fill="#8b949e"', "1;32": 'fill="#3fb950" font-weight="bold"',
          "1;31": 'fill="#ff7b72" font-weight="bold"', "33": 'fill="#d29922"', "36": 'fill="#56d4dd"'}


def on_terminal(plugin: Plugin, columns: int, *args: str | Path, **env: str) -> str:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, columns, 0, 0))
    with subprocess.Popen([plugin.path, *args], stdout=theirs, env={"TERM": "xterm", **env}):
        os.close(theirs)
        output = b""
        try:
            while chunk := os.read(ours, 65536):
                output += chunk
        except OSError:  # How Linux ends a terminal's output.
            pass
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def _texts(line: str, y: int) -> Iterator[str]:
    """Each run is held to its columns, so that the table lines up in whatever font the reader has."""
    column = 0
    for code, coloured, plain in re.findall(r"\x1b\[([\d;]+)m([^\x1b]*)\x1b\[0m|([^\x1b]+)", line):
        for run in re.finditer(r"\S+(?: \S+)*", coloured + plain):
            place = f'x="{MARGIN + (column + run.start()) * CELL_WIDTH:.1f}" y="{y}"'
            length = f' textLength="{len(run[0]) * CELL_WIDTH:.1f}"' if len(run[0]) > 1 else ""
            yield f'<text {place}{length}{" " + STYLES[code] if code else ""}>{escape(run[0], quote=False)}</text>'
        column += len(coloured + plain)


def demo_picture(plugin: Plugin) -> str:
    answer = on_terminal(plugin, COLUMNS, *QUESTION, "--snapshot", SNAPSHOT, LANG="C.UTF-8")
    lines = [f"$ kubectl why-pending {' '.join(QUESTION)}", *answer.splitlines()]
    width, height = round(COLUMNS * CELL_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = ["".join(_texts(line, MARGIN + 14 + i * LINE_HEIGHT)) for i, line in enumerate(lines)]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14" fill="#c9d1d9">',
        f'<rect width="{width}" height="{height}" rx="8" fill="#0d1117"/>', *filter(None, rows), "</svg>\n"])


if __name__ == "__main__":
    PICTURE.write_text(demo_picture(Plugin()))
