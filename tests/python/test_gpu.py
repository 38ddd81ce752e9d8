import gc
import logging
import os

import numpy as np
import pytest

from tessera import Simulation

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
DLPACK_CUDA = 2


@pytest.fixture(params=["torch", "cupy", "jax"])
def library(cuda, request):
    """How it takes an array over, and how it copies one to NumPy."""
    module = pytest.importorskip(request.param)
    if request.param == "jax":
        module.config.update("jax_enable_x64", True)
        return module.dlpack.from_dlpack, np.asarray
    return module.from_dlpack, lambda a: a.cpu().numpy() if request.param == "torch" else a.get()


@pytest.mark.parametrize(
    "model, parameters, field, is_uploaded",
    [
        ("gray-scott", {"width": 1500, "height": 1001}, "v", False),
        ("fire", {"size": 333}, "state", False),
        ("percolation", {"lattice": "cubic", "size": 20}, "clusters", False),
        ("epidemic", {"nodes": 100_000}, "infected_at", False),
        ("epidemic", {"nodes": 1000}, "state", True),
    ],
)
def test_a_field_goes_to_other_libraries(model, parameters, field, is_uploaded, library, caplog):
    take, to_numpy = library
    sim = Simulation(model, parameters=parameters, backend="cuda")
    sim.step(5)
    expected = sim[field]
    with caplog.at_level(logging.INFO, "tessera"):
        lent = sim.device_array(field)
    assert ("main memory" in caplog.text) == is_uploaded
    assert lent.__dlpack_device__() == (DLPACK_CUDA, 0)
    array = take(lent)
    sim.step(5)
    del sim, lent
    gc.collect()
    assert to_numpy(array).dtype == expected.dtype
    np.testing.assert_array_equal(to_numpy(array), expected)


def test_a_field_comes_back_from_them(library):
    sim = Simulation("gray-scott", parameters={"size": 64}, backend="cuda")
    expected = sim["u"] / 2
    sim["v"] = library[0](sim.device_array("u")) / 2
    np.testing.assert_array_equal(sim["v"], expected)
