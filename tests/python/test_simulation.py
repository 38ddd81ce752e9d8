import copy
import gc
import logging
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tessera
from tessera import InputError, RunError, Simulation
from tessera._model import BIN


def small(model):
    sizes = {"nodes": 500} if "nodes" in model.parameters else {"size": 32}
    return (
        sizes if sizes.keys() & model.parameters or "height" in model.parameters else {"width": 64}
    )


def test_every_model_gives_the_command_lines_hash(command, backend):
    names = tessera.models()
    assert {"gray-scott", "epidemic", "heat", "gray-scott-3d"} <= names.keys()
    for name in names:
        model = tessera.Model(name)
        if backend == "cuda" and model.text and name not in ["heat", "gray-scott-3d"]:
            continue  # each would wait for NVRTC
        sim = Simulation(model, parameters=small(model), seed=5, replica=2, backend=backend)
        sim.step(2)
        sim.run(4, every=3)
        settings = [f"--set={key}={value}" for key, value in small(model).items()]
        expected = command("run", name, *settings, "--seed=5", "--replica=2", "--steps=6")
        assert sim.state_hash == expected["state_hash"], name
        assert sim.steps == expected["steps"]
        for field in sim:
            assert sim[field].shape == sim.shape


def test_fields_are_rows_first_and_exact(growth):
    sim = Simulation(growth, parameters={"width": 3, "height": 2}, backend="cpu")
    sim.step(3)
    y, x = (np.mgrid[:2, :3] + 0.5) * 0.5
    np.testing.assert_array_equal(sim["u"], 8 * (x + 100 * y))
    assert sim["u"].dtype == np.float32
    assert sim.observables["time"] == 0.75


@pytest.mark.parametrize("shape", [(1, 1), (5, 70), (1100, 1030)])
def test_what_is_written_is_read(shape, backend):
    random = np.random.default_rng(1)
    sizes = {"height": shape[0], "width": shape[1]}
    sim = Simulation("gray-scott", parameters=sizes, backend=backend)
    values = random.random(shape[::-1], np.float32).T
    sim["v"] = values
    np.testing.assert_array_equal(sim["v"], values)
    hidden = random.random(shape) < 0.5
    sim["v"] = np.ma.masked_array(np.ones(shape), hidden)
    np.testing.assert_array_equal(sim["v"], np.where(hidden, values, 1))
    sim["v"] = 0.25
    assert (sim["v"] == 0.25).all()


def test_volumes_and_lines_are_written_and_read():
    volume = Simulation("gray-scott-3d", parameters={"width": 6, "height": 5, "depth": 4})
    values = np.random.default_rng(1).random((4, 5, 6), np.float32)
    volume["u"] = values
    np.testing.assert_array_equal(volume["u"], values)
    assert volume.picture(slice="x=1").shape == (4, 5, 3)
    line = Simulation("elementary", parameters={"width": 9}, backend="cpu")
    field = next(iter(line))
    line[field] = np.arange(9) % 2
    assert line[field].tolist() == [[0, 1, 0, 1, 0, 1, 0, 1, 0]]
    line.step(4)
    assert line.picture().shape == (5, 9, 3)
    assert line.copy().picture().tolist() == line.picture().tolist()


@pytest.mark.parametrize("nodes", [2, 97, 1000])
def test_a_network_is_written_node_by_node(nodes, backend):
    sim = Simulation("epidemic", parameters={"nodes": nodes, "infected": 0}, backend=backend)
    states = np.random.default_rng(nodes).integers(3, size=nodes)
    sim["state"] = states
    np.testing.assert_array_equal(sim["state"], states)
    assert [sim.observables[name] for name in "SIR"] == np.bincount(states, minlength=3).tolist()


def test_a_sliced_grid_is_the_same(spots):
    sizes = {"parameters": {"size": 256}, "backend": "cpu"}
    whole, sliced = (
        Simulation("gray-scott", **sizes),
        Simulation("gray-scott", memory_limit=600_000, **sizes),
    )
    for sim in whole, sliced:
        sim["v"] = sim["v"].T
        sim.step(5)
    np.testing.assert_array_equal(sliced["v"], whole["v"])


def test_an_array_belongs_to_its_taker():
    sim = Simulation("gray-scott", parameters={"size": 32}, backend="cpu")
    taken, lent, before = sim["v"], np.from_dlpack(sim.device_array("v")), sim.state_hash
    expected = taken.copy()
    sim["u"][:] = 7
    assert sim.state_hash == before
    sim.step(20)
    del sim
    gc.collect()
    np.testing.assert_array_equal(taken, expected)
    np.testing.assert_array_equal(lent, expected)


def test_series_and_averages_are_the_command_lines(command):
    sim = Simulation("fire", parameters={"size": 64}, steps=25, every=10, average_from=5)
    series = sim.run()
    command(
        "run", "fire", "--set=size=64", "--steps=25", "--every=10", "--average-from=5", "--out=cli"
    )
    assert series["step"].tolist() == [0, 10, 20, 25]
    assert series["trees"].dtype == np.int64
    pd.testing.assert_frame_equal(series, tessera.open("cli").series, check_exact=True)
    pd.testing.assert_frame_equal(sim.averages, tessera.open("cli").averages, check_dtype=False)
    assert sim.run(7, every=4)["step"].tolist() == [25, 28, 32]
    assert sim.series["step"].tolist() == [0, 10, 20, 25, 28, 32]


def test_a_finished_model_stops_until_it_is_changed():
    sim = Simulation("fire", parameters={"size": 16, "density": 1, "fires": 0})
    sim.step(1e6)
    assert sim.finished and sim.steps == 0
    sim.paint("state", "fire", x=3, y=4)
    assert sim["state"][4, 3] == 2 and not sim.finished
    assert sim.run(1000)["trees"].iloc[-1] == 0 and sim.steps < 30


def test_a_stored_row_shows_a_change_at_its_step(spots):
    spots.run(5)
    spots.paint("v", 0.5, x=5, y=5, radius=9)
    painted = spots.observables["mean_v"]
    spots.step(2)
    spots.save("saved")
    assert tessera.open("saved").series["mean_v"][5] == pytest.approx(painted, rel=1e-6)


def test_a_saved_folder_repeats_and_resumes(spots, command):
    spots.run(10, every=5)
    spots.set(feed=0.03)
    spots.paint("v", 0.5, x=5, y=5, radius=2)
    spots.step(7)
    spots.save("saved")
    assert spots.parameters["feed"] == 0.03
    assert tessera.open("saved").series["step"].tolist() == [0, 5, 10, 17]
    assert command("run", "saved/run.toml")["state_hash"] == spots.state_hash
    assert tessera.run(Path("saved")).state_hash == spots.state_hash
    with pytest.raises(InputError, match="already holds results.*overwrite=True"):
        spots.save("saved")

    resumed = tessera.resume("saved")
    assert (resumed.steps, resumed.parameters) == (17, spots.parameters)
    for sim in spots, resumed:
        sim.step(13)
    assert resumed.state_hash == spots.state_hash
    assert command("resume", "saved", "--steps=30")["state_hash"] == spots.state_hash


@pytest.mark.parametrize(
    "twin_of", [Simulation.copy, copy.deepcopy, lambda sim: pickle.loads(pickle.dumps(sim))]
)
def test_a_twin_takes_the_same_course_alone(twin_of, backend):
    trees = np.random.default_rng(2).random((40, 50)) < 0.8
    later = {"step": 9, "set": {"lightning": 0.01}}
    sim = Simulation(
        "fire", inputs={"state": trees}, parameters={"growth": 0.1}, change=later, backend=backend
    )
    first = sim.state_hash
    sim.run(5)
    sim["state"] = sim["state"][::-1]
    twin = twin_of(twin_of(sim))
    sim.run(10)
    assert twin.steps == 5
    twin.run(10)
    assert twin.state_hash == sim.state_hash and twin.parameters["lightning"] == 0.01
    pd.testing.assert_frame_equal(twin.series, sim.series)
    twin.reset()
    assert (twin.steps, twin.state_hash) == (0, first)


def test_a_record_that_cannot_repeat_says_so(spots):
    spots.step(2)
    spots["v"] = 0.5
    spots.step(2)
    spots.copy().save("saved")
    assert tessera.resume("saved").state_hash == spots.state_hash
    with pytest.warns(tessera.TesseraWarning, match="written at step 2"):
        Simulation("saved/run.toml")


def test_arguments_override_a_run_file(command):
    Path("in").mkdir()
    np.save("in/v.npy", np.full((8, 8), 0.25))
    Path("in/run.toml").write_text(
        'model = "gray-scott"\nsteps = 9\n[parameters]\nfeed = 0.02\nkill = 0.05\n'
        '[inputs]\nv = "v.npy"\n[[change]]\nstep = 4\nset = { feed = 0.04 }\n'
    )
    sim = Simulation(Path("in/run.toml"), parameters={"kill": 0.06}, seed=2**64 - 1)
    sim.run()
    expected = command("run", "in/run.toml", "--set=kill=0.06", f"--seed={2**64 - 1}")
    assert sim.state_hash == expected["state_hash"]


def test_a_model_file_is_read_again_when_it_changes(growth, monkeypatch, tmp_path):
    monkeypatch.setenv("TESSERA_PLUGIN_PATH", str(tmp_path))
    for rate in 4.0, 12.5:
        Path("growth.toml").write_text(growth.text.replace("4.0", str(rate)))
        for model in "growth", "growth.toml":
            assert Simulation(model, backend="cpu").parameters["r"] == rate
    assert pickle.loads(pickle.dumps(growth)).fields["u"].unit == "mol"


@pytest.mark.parametrize("last_change", ["write at the start", "write", "paint"])
def test_a_steered_folder_resumes_with_another_build_of_its_plugin(
    last_change, command, tmp_path, monkeypatch
):
    sim = Simulation("gray-scott", parameters={"size": 8}, every=5, backend="cpu")
    if last_change == "write at the start":
        sim["v"] = 0.1
    sim.run(5)
    sim.paint("v", 0.5, x=1, y=1)
    sim.step(2)
    if last_change == "write":
        sim["v"] = 0.1
    sim.save("saved")
    sim.step(3)
    Path("rebuilt.so").write_bytes((BIN.parent / "plugins/gray-scott.so").read_bytes() + b"\0")
    monkeypatch.setenv("TESSERA_PLUGIN_PATH", str(tmp_path))
    assert command("resume", "saved", "--steps=10")["state_hash"] == sim.state_hash


@pytest.mark.filterwarnings("ignore:.* has changed since the checkpoint was written, but repeats")
@pytest.mark.parametrize("release", ["1_0", "1_1"])
def test_folders_of_each_release_open_and_resume(release):
    frozen = Path(__file__).parents[1] / f"compatibility/results_{release}"
    checkpoints = sorted(set(frozen.rglob("checkpoint.h5")) - {frozen / "diverged/checkpoint.h5"})
    assert len(checkpoints) >= 6
    shutil.copytree(frozen, "old")
    for checkpoint in checkpoints:
        folder = "old" / checkpoint.parent.relative_to(frozen)
        sim, results = tessera.resume(folder), tessera.open(folder)
        assert sim.state_hash == results.state_hash
        for name in sim.fields.keys() & results.fields.keys():
            np.testing.assert_array_equal(results.fields[name][-1], sim[name])


@pytest.mark.parametrize(
    "arguments, flag",
    [
        ({"parameters": {"fed": 1}}, "--set=fed=1"),
        ({"parameters": {"feed": -1}}, "--set=feed=-1"),
        ({"parameters": {"width": 1.5}}, "--set=width=1.5"),
        ({"preset": "corral"}, "--preset=corral"),
        ({"inputs": {"v": "/missing.npy"}}, "--input=v=/missing.npy"),
    ],
)
def test_bad_input_has_the_command_lines_message(arguments, flag, command):
    with pytest.raises(InputError) as ours:
        Simulation("gray-scott", **arguments)
    with pytest.raises(subprocess.SubprocessError) as theirs:
        command("run", "gray-scott", flag)
    assert str(theirs.value).strip().endswith(f": {ours.value}")


@pytest.mark.parametrize(
    "mistake, message",
    [
        (lambda sim: Simulation("gray-scot"), "did you mean 'gray-scott'"),
        (lambda sim: Simulation(3), "a model is a name"),
        (lambda sim: Simulation("fire", sed=1), "did you mean 'seed'"),
        (lambda sim: Simulation("fire", density=1), "as parameters="),
        (lambda sim: Simulation("fire", threads=0), "threads must be at least 1"),
        (lambda sim: Simulation("fire", backend="gpu"), "no back end 'gpu'"),
        (lambda sim: Simulation("fire", parameters={"density": 1j}), "not a number"),
        (lambda sim: tessera.Model.from_text('[model]\nequations = "du/dt = w"'), "model.toml.*w"),
        (lambda sim: sim["w"], "no field 'w'"),
        (lambda sim: sim.step(-1), "at least 0"),
        (lambda sim: sim.step(1.5), "whole number"),
        (lambda sim: sim.run(5, every=0), "every must be at least 1"),
        (lambda sim: sim.set(feed=0.05, width=3), "^width cannot change"),
        (lambda sim: sim.set(feed=float("nan")), "feed"),
        (lambda sim: sim.__setitem__("v", np.zeros((48, 32))), r"\(32, 48\), not \(48, 32\)"),
        (lambda sim: sim.__setitem__("v", np.zeros(48)), "has the shape"),
        (lambda sim: sim.__setitem__("v", np.zeros((32, 48), complex)), "real numbers"),
        (lambda sim: sim.__setitem__("v", None), "numbers"),
        (lambda sim: sim.picture(palette="jet"), "no palette"),
        (lambda sim: sim.nodes, "not a network"),
        (lambda sim: tessera.resume("nowhere"), "no such file"),
        (lambda sim: tessera.open("nowhere"), "holds no results"),
    ],
)
def test_mistakes_are_named_and_change_nothing(mistake, message, spots):
    before = spots.state_hash, spots.parameters
    with pytest.raises(InputError, match=message):
        mistake(spots)
    assert (spots.state_hash, spots.parameters) == before


def test_a_divergence_is_a_run_error(growth):
    sim = Simulation(growth, parameters={"size": 8}, backend="cpu")
    with pytest.raises(RunError, match="NaN"):
        sim.run(1000)
    with pytest.raises(RunError, match="NaN"):
        sim.step()
    assert sim.series["step"][0] == 0
    sim.reset()
    sim.step()
    assert sim.steps == 1


def test_notes_are_logged_and_warnings_warned(caplog, capfd):
    with caplog.at_level(logging.INFO, "tessera"), pytest.warns(tessera.TesseraWarning) as warned:
        Simulation("fire", parameters={"map": np.zeros((8, 8))})
    assert any(message.startswith("using ") for message in caplog.messages)
    assert "tree" in str(warned[0].message) and warned[0].filename == __file__
    assert capfd.readouterr() == ("", "")
