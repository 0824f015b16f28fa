import os
from pathlib import Path

import pytest

os.environ.setdefault("JAX_PLATFORMS", "cpu")


@pytest.fixture(scope="session")
def shared():
    """The reference data, which is not part of the repository."""
    folder = os.environ.get("SRSTS_SHARED")
    if not folder:
        pytest.skip("SRSTS_SHARED does not name the folder of reference data")
    return Path(folder)
