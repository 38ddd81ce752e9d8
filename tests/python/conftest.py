import json
import os
import subprocess

import pytest

import tessera
from tessera._model import BIN


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    os.environ.update(XDG_CACHE_HOME=str(home / "cache"), XDG_DATA_HOME=str(home / "data"))
    os.environ.pop("TESSERA_PLUGIN_PATH", None)
    # Tests change the working folder, and their children must still find the package.
    os.environ["PYTHONPATH"] = os.path.dirname(os.path.dirname(tessera.__file__))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs `tessera` on the CPU, and gives what --json prints."""

    def run(*arguments):
        words = [BIN / "tessera", *map(str, arguments), "--json", "--backend", "cpu"]
        done = subprocess.run(words, capture_output=True, text=True)
        if done.returncode != 0:
            raise subprocess.SubprocessError(done.stderr)
        return json.loads(done.stdout)

    return run


@pytest.fixture
def cuda():
    try:
        tessera.Simulation("gray-scott", parameters={"size": 8}, backend="cuda")
    except tessera.InputError as error:
        (pytest.fail if os.environ.get("TESSERA_REQUIRE_GPU") == "1" else pytest.skip)(str(error))
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("cuda")


@pytest.fixture
def spots():
    return tessera.Simulation("gray-scott", parameters={"width": 48, "height": 32}, seed=3)


@pytest.fixture(scope="session")
def growth():
    """u doubles at each step, unless `r` is changed."""
    return tessera.Model.from_text(
        '[model]\ndx = 0.5\ndt = 0.25\nequations = "du/dt = r * u"\nstart = "u = x + 100 * y"\n'
        '[parameters]\nr = 4.0\n[fields.u]\nunit = "mol"\nhelp = "Amount"\n',
        name="growth",
    )
