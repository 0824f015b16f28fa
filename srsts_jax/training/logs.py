"""A run's figures, as JSON Lines and as TensorBoard events."""

import io
import struct
import time
from pathlib import Path
from typing import Any

import msgspec
from PIL import Image
from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.record_writer import masked_crc32c

from srsts_jax.places import is_remote, write_whole

Metrics = dict[str, float]

_UPLOAD_SECONDS = 60


def read_metrics(path: Path) -> list[Metrics]:
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []  # the last may be cut
    return [msgspec.json.decode(line) for line in lines]


class Logs:
    """Opening it forgets whatever came after `step`, the one that the run goes on from."""

    def __init__(self, metrics: Path, events: Path, step: int) -> None:
        kept = [line for line in read_metrics(metrics) if step and line["step"] <= step]
        self._metrics = _Growing(metrics, msgspec.json.Encoder().encode_lines(kept))
        events.mkdir(exist_ok=True)
        self._events = _Growing(
            events / f"events.out.tfevents.{time.time():.6f}.srsts",
            _event(0, file_version="brain.Event:2")
            + _event(step + bool(step), session_log={"status": SessionLog.START}),
        )

    def add(self, step: int, metrics: Metrics, pictures: dict[str, Image.Image]) -> None:
        self._metrics.add(msgspec.json.encode({"step": step, **metrics}) + b"\n")
        values: list[Any] = [{"tag": tag, "simple_value": one} for tag, one in metrics.items()]
        for tag, picture in pictures.items():
            picture.save(file := io.BytesIO(), "JPEG", quality=85)
            image = {"height": picture.height, "width": picture.width, "colorspace": 3}
            values.append({"tag": tag, "image": image | {"encoded_image_string": file.getvalue()}})
        self._events.add(_event(step, summary={"value": values}))

    def flush(self) -> None:
        self._metrics.flush()
        self._events.flush()


def _event(step: int, **content: Any) -> bytes:
    """A TFRecord. Written here and not in a thread, so that a full disk raises in the loop."""
    data = Event(wall_time=time.time(), step=step, **content).SerializeToString()
    parts = struct.pack("<Q", len(data)), data
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in parts)


class _Growing:
    """A file that is added to. An object in a bucket cannot be, so it is uploaded now and then."""

    def __init__(self, path: Path, start: bytes) -> None:
        write_whole(path, start)
        self._path, self._content, self._uploaded = path, bytearray(start), time.monotonic()

    def add(self, data: bytes) -> None:
        if not is_remote(self._path):
            with self._path.open("ab") as file:
                file.write(data)
            return
        self._content += data
        if time.monotonic() - self._uploaded > _UPLOAD_SECONDS:
            self.flush()

    def flush(self) -> None:
        if is_remote(self._path):
            write_whole(self._path, bytes(self._content))
            self._uploaded = time.monotonic()
