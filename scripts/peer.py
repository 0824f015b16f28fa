"""RapidOCR behind the interface of `srsts spot`, for comparison.

    pip install rapidocr==3.10.1 onnxruntime  # on Python 3.14
    python scripts/peer.py PATH... > words.jsonl

It gives word boxes, or the line's box for a line of one word. Nothing is filtered here.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from rapidocr import RapidOCR


class Peer:
    def __init__(self) -> None:
        self._engine = RapidOCR(params={"Global.log_level": "critical"})

    def __call__(self, path: Path) -> list[dict[str, Any]]:
        result = self._engine(str(path), return_word_box=True)
        if not result.txts:
            return []
        words = []
        for box, line in zip(result.boxes, result.word_results, strict=False):
            words += [
                {
                    "text": text,
                    "score": float(score),
                    "polygon": np.array(box if len(line) == 1 else own).tolist(),
                }
                for text, score, own in line
                if own is not None
            ]
        return words


def main(*names: str) -> None:
    peer = Peer()
    for name in map(Path, names):
        for path in sorted(name.rglob("*")) if name.is_dir() else [name]:
            if path.suffix in (".jpg", ".png", ".webp"):
                print(json.dumps({"image": str(path), "words": peer(path)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
