"""A TCP relay on loopback that behaves like a distant, narrow link."""
from __future__ import annotations

import asyncio
import contextlib
import threading
import time
from typing import Iterator


class _Direction:
    """All connections share its bandwidth."""

    def __init__(self, delay: float, bytes_per_second: float):
        self.delay, self.rate, self.free_at = delay, bytes_per_second, 0.0

    async def relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(65536):
                self.free_at = max(self.free_at, time.monotonic() - 0.005) + len(data) / self.rate
                loop.call_at(self.free_at + self.delay, writer.write, data)
                await asyncio.sleep(self.free_at - time.monotonic())
        loop.call_at(max(self.free_at, time.monotonic()) + self.delay + 0.001, writer.close)


@contextlib.contextmanager
def slow_link(port: int, round_trip: float = 0.05, megabits: float = 100) -> Iterator[int]:
    """Yields the port that leads to `port`."""
    up, down = (_Direction(round_trip / 2, megabits * 1e6 / 8) for _ in range(2))

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)  # TCP's own handshake.
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(up.relay(reader, far_writer), down.relay(far_reader, writer))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        time.sleep(4 * round_trip)  # Lets the last connections close.
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
