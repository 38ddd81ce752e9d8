"""Each builds all of Tessera. TESSERA_PIP_OPTIONS are further options for pip."""

import json
import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tessera import Simulation

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
OPTIONS = shlex.split(os.environ.get("TESSERA_PIP_OPTIONS", ""))
USE = """
import json, tessera
sim = tessera.Simulation("heat", parameters={"size": 64, "kernels": "compiled"}, backend="cpu")
sim.step(20)
sim.widget()
sim.save("saved")
assert tessera.open("saved").fields.step[-1] == 20
tessera.run("fire", inputs={"state": "map.asc"}, out="mapped")
tessera.Simulation("fire", inputs={"state": "mapped/state.tif"})
print(json.dumps([sim.state_hash, open("/proc/self/maps").read()]))
"""
WGS_84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
    'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
)


def output_of(*words, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    return subprocess.check_output(words, env=environment | variables, text=True)


def install_and_use(*what):
    """Gives the files that the process had mapped."""
    output_of(sys.executable, "-m", "venv", "clean")
    output_of("clean/bin/pip", "install", "--no-compile", *what)
    Path("map.asc").write_text("ncols 1\nnrows 1\nxllcorner 5\nyllcorner 5\ncellsize 0.01\n1\n")
    Path("map.prj").write_text(WGS_84)
    state_hash, maps = json.loads(output_of("clean/bin/python", "-c", USE))
    expected = Simulation("heat", parameters={"size": 64})
    expected.step(20)
    assert state_hash == expected.state_hash
    resumed = output_of("clean/bin/tessera", "resume", "saved", "--steps=30", "--json")
    expected.step(10)
    assert json.loads(resumed)["state_hash"] == expected.state_hash
    listed = output_of("clean/bin/tessera", "list")
    assert "gray-scott" in listed and "lenia" in listed
    output_of("clean/bin/tessera", "new", "mine")
    return {line.split()[-1] for line in maps.splitlines()}


@pytest.mark.parametrize("source", [str(ROOT), f"git+file://{ROOT}"], ids=["folder", "git"])
def test_pip_installs_it(source):
    install_and_use(*OPTIONS, source)


def test_the_wheel_needs_no_libraries_of_the_system():
    output_of(ROOT / "scripts/wheel", *OPTIONS, WHEEL_FOLDER=os.getcwd(), PYTHON=sys.executable)
    (wheel,) = Path().glob("tessera-*manylinux*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"tessera/py.typed", "tessera/share/proj/proj.db"} <= set(names)
    mapped = install_and_use(wheel)
    for library in "hdf5", "tbb", "proj", "tiff", "fmt":
        places = [file for file in mapped if Path(file).name.startswith(f"lib{library}")]
        assert places and all("/clean/" in place for place in places)
