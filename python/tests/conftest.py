import pytest
from support import Sandbox


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path.resolve())


@pytest.fixture
def toolkit(box):
    """A healthy CUDA 13.0, laid out as NVIDIA's installer does it."""
    return box.tree("wheels-13.0", "cuda-13.0")
