"""Compiled programs, kept in memory and in the user's cache folder.

JAX's own cache is found by a program's text, so it saves compiling but not tracing, which takes
seconds. This one is found by what the program is made from.
"""

import hashlib
import os
import pickle
import platform
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import metadata
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import platformdirs
from jax.experimental import serialize_executable

from srsts_jax.inference import devices
from srsts_jax.model.heads import Variables
from srsts_jax.places import write_whole

_KEPT = 200  # files; the least recently used go
_SOURCES = (
    "model/*.py",
    "spelling/*.py",
    "inference/stages.py",
    "config/*.py",
    "geometry.py",
    "alphabet.py",
)
_COMPILING = threading.Lock()  # one at a time, since each takes hundreds of megabytes

_programs: dict[Hashable, Any] = {}
_early: dict[Path, Future[Any]] = {}
_locks: dict[Hashable, threading.Lock] = {}


class _Placed(NamedTuple):
    variables: Variables
    device: Any
    identity: str  # of the device, and of the variables' names and shapes


class Runner:
    """Calls the functions of `stages` with these variables, on the thread's default device."""

    def __init__(self, variables: Variables, preparing: Hashable = None) -> None:
        """With `preparing`, a model's config, the stage `prepare` first adds to the variables."""
        self._variables, self._preparing = variables, preparing
        self._placed: dict[Any, _Placed] = {}
        self._lock = threading.Lock()
        self._here()

    def __call__(self, stage: str, settings: Hashable, *arguments: Any) -> Any:
        return _run(stage, settings, self._here(), arguments)

    def in_chunks(self, stage: str, settings: Hashable, size: int, rows: Any, *whole: Any) -> Any:
        """`rows` go through `size` at a time, as one image's, after the `whole` arguments."""
        count = len(jax.tree.leaves(rows)[0])
        chunks = np.arange(count + -count % size).clip(max=count - 1).reshape(-1, 1, size)
        results = [
            self(stage, settings, *whole, jax.tree.map(itemgetter(own), rows)) for own in chunks
        ]
        return jax.tree.map(lambda *parts: np.concatenate(parts, axis=1)[0, :count], *results)

    def _here(self) -> _Placed:
        with self._lock:
            if (device := devices.current()) not in self._placed:
                placed = _on(device, jax.device_put(self._variables, device))
                if self._preparing:
                    added = _run("prepare", self._preparing, placed, ())
                    placed = _on(device, placed.variables | added)
                self._placed[device] = placed
            return self._placed[device]


def _on(device: Any, variables: Variables) -> _Placed:
    return _Placed(variables, device, _digest(repr((device, _shapes(variables)))))


def _shapes(tree: Any) -> Hashable:
    leaves, structure = jax.tree.flatten(tree)
    return structure, *((leaf.shape, leaf.dtype.char) for leaf in leaves)


def _run(stage: str, settings: Hashable, placed: _Placed, arguments: tuple[Any, ...]) -> Any:
    def compiled() -> Any:
        from srsts_jax.inference import stages  # only now, since Flax is slow to import

        with _COMPILING:
            return stages.compiled(stage, settings, placed.variables, *arguments)

    key = stage, settings, placed.identity, _shapes(arguments), jax.default_matmul_precision.value
    with _locks.setdefault(key, threading.Lock()):
        if key not in _programs:
            _programs[key] = _stored(f"{stage}-{_digest(repr(key))}", placed.device, compiled)
    return _programs[key](placed.variables, *arguments)


def _stored(name: str, device: Any, make: Callable[[], Any]) -> Any:
    if not (folder := _folder()):
        return make()
    path = folder / f"{_origin(device)}-{name}.program"
    early = _early.pop(path, None)
    if program := early.result() if early else _loaded(path, device):
        with suppress(OSError):
            path.touch()
        return program
    program = make()
    with suppress(OSError, ValueError, NotImplementedError, jax.errors.JaxRuntimeError):
        content = pickle.dumps(serialize_executable.serialize(program))
        folder.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(path, hashlib.sha256(content).digest() + content)
        for old in sorted(folder.glob("*.program"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
    return program


@cache
def load_early() -> None:
    """Starts to load what nearly every photo needs, whatever its shape: the last `locate` program
    to be used, and the two after it, which usually read.
    """
    if folder := _folder():
        device, loader = devices.current(), ThreadPoolExecutor(1)
        with suppress(OSError, ValueError):
            paths = sorted(folder.glob(f"{_origin(device)}-*.program"), key=os.path.getmtime)
            last = max(index for index, path in enumerate(paths) if "-locate-" in path.name)
            _early.update({path: loader.submit(_loaded, path, device) for path in paths[last:][:3]})
        loader.shutdown(wait=False)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _folder() -> Path | None:
    """None if JAX's own cache is on: a CPU program from there would be saved without its code."""
    name = os.environ.get("SRSTS_CACHE", platformdirs.user_cache_dir("srsts_jax"))
    return Path(name) if name and not jax.config.values["jax_compilation_cache_dir"] else None


def _loaded(path: Path, device: Any) -> Any:
    """None if the file is absent, or damaged in any way."""
    with suppress(Exception):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            code, inputs, outputs = pickle.loads(content[32:])
            return serialize_executable.deserialize_and_load(
                code, inputs, outputs, device.client, [device]
            )
    return None


@cache
def _origin(device: Any) -> str:
    """A digest of the code, the libraries and the hardware."""
    package = Path(__file__).parents[1]
    sources = b"".join(
        path.read_bytes() for pattern in _SOURCES for path in sorted(package.glob(pattern))
    )
    facts = (
        (str(device), device.device_kind, device.client.platform_version),
        hashlib.sha256(sources).hexdigest(),
        [metadata.version(name) for name in ("jax", "jaxlib", "flax")],
        platform.python_version(),
        platform.machine(),
        np.show_config("dicts")["SIMD Extensions"],
        os.environ.get("XLA_FLAGS"),
        jax.enable_x64.value,
    )
    return _digest(repr(facts))
