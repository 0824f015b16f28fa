"""Batches of examples, from tf.data or from worker processes. Both give the same batches."""

import ctypes
import importlib.util
import itertools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

import cv2
import numpy as np

from srsts_jax.data.examples import Examples
from srsts_jax.data.labels import Example
from srsts_jax.data.replay import replayed
from srsts_jax.errors import InputError

Batches = Generator[Example]


def batches(examples: Examples, first_step: int = 0, rows: range | None = None) -> Batches:
    """Endless; the batch for step s holds the examples from s * batch_size on. Close it after.

    With `rows`, only those of each batch are made. With `data.replay`, repeats come in between.
    """
    data = examples.config.data
    has_tensorflow = importlib.util.find_spec("tensorflow") is not None
    if data.feeder == "tf.data" and not has_tensorflow:
        raise InputError("the tf.data feeder needs the extra `train`, on Python 3.14")
    feed = _from_tf_data if has_tensorflow and data.feeder != "processes" else _from_processes
    workers = data.workers or os.process_cpu_count() or 1
    fresh = feed(examples, first_step, rows or range(data.batch_size), workers)
    return replayed(fresh, data.replay) if data.replay else fresh


def _from_tf_data(examples: Examples, first_step: int, rows: range, workers: int) -> Batches:
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL", "1") == "1":  # as importing JAX leaves it
        os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2"  # or a step's compiling is reported as starvation
    import tensorflow as tf

    tf.config.set_visible_devices([], "GPU")
    size = examples.config.data.batch_size
    model = examples(first_step * size + rows.start)
    refusals: dict[int, InputError] = {}  # TensorFlow would bury them in a traceback of its own

    def compute(number: np.int64) -> list[np.ndarray]:
        try:
            return list(examples(int(number)).values())
        except InputError as error:
            refusals[int(number) // size] = error
            return list(model.values())

    as_written = tf.autograph.experimental.do_not_convert  # AutoGraph warns under Python 3.14

    @as_written
    def numbers(first: Any) -> Any:
        return tf.data.Dataset.range(first + rows.start, first + rows.stop)

    @as_written
    def example(number: Any) -> dict[str, Any]:
        types = [array.dtype for array in model.values()]
        arrays = tf.numpy_function(compute, [number], types, stateful=False)
        return {
            name: tf.ensure_shape(array, model[name].shape)
            for name, array in zip(model, arrays, strict=True)
        }

    dataset = (
        tf.data.Dataset.counter(first_step * size, size)
        .flat_map(numbers)
        .map(example, num_parallel_calls=workers, deterministic=True)
        .batch(len(rows), drop_remainder=True)
        .prefetch(2)
    )
    for step, batch in enumerate(dataset.as_numpy_iterator(), first_step):
        if step in refusals:
            raise refusals[step]
        yield batch


def _from_processes(examples: Examples, first_step: int, rows: range, workers: int) -> Batches:
    """Workers write whole batches into a ring of shared memory, so no pixel is pickled."""
    size = examples.config.data.batch_size
    model = examples(first_step * size + rows.start)
    layout = np.dtype([(name, array.dtype, array.shape) for name, array in model.items()])
    shape = (workers + max(2, workers // 2), len(rows))
    context = multiprocessing.get_context("spawn")  # forking would copy JAX's threads
    memory = context.RawArray(ctypes.c_uint8, layout.itemsize * shape[0] * shape[1])
    ring = np.ndarray(shape, layout, memoryview(memory))
    pool = ProcessPoolExecutor(workers, context, _start_worker, (examples, memory, shape, layout))
    pending: deque[Future[int]] = deque()
    try:
        for step in itertools.count(first_step):
            pending.append(pool.submit(_write_batch, step % len(ring), step * size + rows.start))
            if len(pending) == len(ring):
                done = ring[pending.popleft().result()]
                yield {name: done[name].copy() for name in layout.names or ()}
    finally:
        pool.shutdown(cancel_futures=True)


_worker: tuple[Examples, np.ndarray]


def _start_worker(examples: Examples, memory: Any, shape: tuple[int, int], layout: Any) -> None:
    global _worker
    for name in (signal.SIGINT, signal.SIGTERM):  # the trainer decides when to stop
        signal.signal(name, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    cv2.setNumThreads(1)
    _worker = examples, np.ndarray(shape, layout, memory)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _write_batch(place: int, first: int) -> int:
    examples, ring = _worker
    for row in range(ring.shape[1]):
        for name, array in examples(first + row).items():
            ring[name][place, row] = array
    return place
