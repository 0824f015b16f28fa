"""Turns Ctrl-C and SIGTERM into a request to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def interruptions() -> Iterator[threading.Event]:
    """An event that either signal sets. A second Ctrl-C acts as usual; a second SIGTERM does not,
    since schedulers send it both to a job's script and to its processes.
    """
    event = threading.Event()
    previous: dict[signal.Signals, Any] = {}

    def handle(*_: Any) -> None:
        event.set()
        signal.signal(signal.SIGINT, previous[signal.SIGINT])

    if threading.current_thread() is threading.main_thread():
        for name in (signal.SIGINT, signal.SIGTERM):
            previous[name] = signal.signal(name, handle)
    try:
        yield event
    finally:
        for name, handler in previous.items():
            signal.signal(name, handler)
