"""Keeps a second trainer out of a work folder. A trainer that is killed leaves no lasting lock."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from srsts_jax.errors import InputError
from srsts_jax.places import is_remote

RENEWAL_SECONDS = 10.0


@contextmanager
def sole_trainer(folder: Path) -> Iterator[None]:
    refusal = InputError(f"{folder}: another trainer is using this folder")
    with (_leased if is_remote(folder) else _locked)(folder / ".lock", refusal):
        yield


@contextmanager
def _locked(path: Path, refusal: InputError) -> Iterator[None]:
    try:
        held = filelock.FileLock(path).acquire(blocking=False)
    except filelock.Timeout:
        raise refusal from None
    with held:
        yield


@contextmanager
def _leased(path: Path, refusal: InputError) -> Iterator[None]:
    """A bucket has no locks. The holder keeps changing a file; one that stands still is stale."""

    def read() -> bytes | None:
        with suppress(FileNotFoundError):
            return path.read_bytes()
        return None

    def settles(value: bytes | None, seconds: float) -> bool:
        time.sleep(seconds)
        return read() == value

    def renew() -> None:
        while not released.wait(RENEWAL_SECONDS):
            with suppress(OSError):
                path.write_bytes(uuid.uuid4().bytes)

    if (found := read()) and not all(settles(found, RENEWAL_SECONDS / 2) for _ in range(6)):
        raise refusal
    path.write_bytes(claim := uuid.uuid4().bytes)
    if not settles(claim, RENEWAL_SECONDS / 5):  # two began at once, and the other wrote last
        raise refusal
    released = threading.Event()
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        released.set()
        renewer.join()
        path.unlink(missing_ok=True)
