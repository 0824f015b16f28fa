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
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import jax
import numpy as np
import platformdirs
from jax.experimental import serialize_executable

from srsts_jax.places import write_whole

_KEPT = 200  # files; the least recently used go
_SOURCES = ("model/*.py", "spelling/*.py", "inference/stages.py", "geometry.py", "alphabet.py")

_programs: dict[Hashable, Any] = {}
_locks: dict[Hashable, threading.Lock] = {}


def run(stage: str, settings: Hashable, variables: Any, *arguments: Any) -> Any:
    """Calls a function of `stages`, on the device that holds the variables."""
    leaves, structure = jax.tree.flatten(arguments)
    first = variables
    while isinstance(first, dict):
        first = next(iter(first.values()))
    shapes = tuple((leaf.shape, leaf.dtype) for leaf in leaves)
    precision = jax.default_matmul_precision.value
    key = stage, settings, structure, shapes, first.device, precision
    with _locks.setdefault(key, threading.Lock()):
        if key not in _programs:
            _programs[key] = _stored(
                f"{key} {first.device.device_kind} {first.device.client.platform_version} "
                f"{jax.tree.structure(variables)} {_origin()}",
                first.device,
                lambda: _compiled(stage, settings, variables, arguments),
            )
    return _programs[key](variables, *arguments)


def count() -> int:
    """How many programs this process has compiled or loaded."""
    return len(_programs)


def _compiled(stage: str, settings: Hashable, variables: Any, arguments: tuple[Any, ...]) -> Any:
    function = getattr(import_module("srsts_jax.inference.stages"), stage)  # Flax is slow to import
    return jax.jit(function, static_argnums=0).lower(settings, variables, *arguments).compile()


def _stored(identity: str, device: Any, make: Callable[[], Any]) -> Any:
    folder = os.environ.get("SRSTS_CACHE", platformdirs.user_cache_dir("srsts_jax"))
    if not folder:
        return make()
    path = Path(folder, hashlib.sha256(identity.encode()).hexdigest() + ".program")
    with suppress(Exception):  # absent, or damaged in any way
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            code, inputs, outputs = pickle.loads(content[32:])
            program = serialize_executable.deserialize_and_load(
                code, inputs, outputs, device.client, [device]
            )
            with suppress(OSError):
                path.touch()
            return program
    program = make()
    with suppress(OSError, ValueError, NotImplementedError, jax.errors.JaxRuntimeError):
        content = pickle.dumps(serialize_executable.serialize(program))
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(path, hashlib.sha256(content).digest() + content)
        for old in sorted(path.parent.glob("*.program"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
    return program


@cache
def _origin() -> str:
    """The code, the libraries and the processor."""
    package = Path(__file__).parents[1]
    sources = b"".join(
        path.read_bytes() for pattern in _SOURCES for path in sorted(package.glob(pattern))
    )
    return repr(
        (
            hashlib.sha256(sources).hexdigest(),
            [metadata.version(name) for name in ("jax", "jaxlib", "flax")],
            platform.python_version(),
            platform.machine(),
            np.show_config("dicts")["SIMD Extensions"],
            os.environ.get("XLA_FLAGS"),
            jax.enable_x64.value,
        )
    )
