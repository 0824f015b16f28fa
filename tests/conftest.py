import gc
import os
from pathlib import Path

import jax
import numpy as np
import pytest
from helpers import box, sign

# Compiling is most of the tests' time. These make it much quicker, and the programs slower.
os.environ.setdefault(
    "XLA_FLAGS",
    "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
    " --xla_cpu_parallel_codegen_split_count=1",
)
gc.set_threshold(100_000)


@pytest.fixture(scope="session", autouse=True)
def compile_once(tmp_path_factory):
    """A cache of compiled programs, which the processes that tests start share."""
    own = tmp_path_factory.getbasetemp()
    folder = str((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "compiled")
    os.environ["JAX_COMPILATION_CACHE_DIR"] = folder
    jax.config.update("jax_compilation_cache_dir", folder)


@pytest.fixture(scope="session")
def shared():
    """The reference data, which is not part of the repository."""
    folder = os.environ.get("SRSTS_SHARED")
    if not folder:
        pytest.skip("SRSTS_SHARED does not name the folder of reference data")
    return Path(folder)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A small data set in ICDAR 2015's layout."""
    folder = tmp_path_factory.mktemp("photos")
    for number, (text, height) in enumerate((("EXIT", 40), ("Bakes", 22), ("2450", 44))):
        image = sign(text, (128, 128), height)
        rows, columns = np.nonzero(np.asarray(image)[..., 0] < 128)
        polygon = box(columns.min() - 4, rows.min() - 4, columns.max() + 4, rows.max() + 4)
        image.save(folder / f"img_{number}.png")
        line = ",".join([*map(str, polygon.astype(int).ravel()), text])
        (folder / f"gt_img_{number}.txt").write_text(line + "\n")
    return folder
