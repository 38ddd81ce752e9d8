import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import tessera
from tessera import Simulation

ENDLESS = 10**12


def hash_after(steps, seed=1, model="laser"):
    sim = Simulation(model, parameters={"size": 200}, seed=seed, threads=2, backend="cpu")
    sim.step(steps)
    return sim.state_hash


def stepped(sim):
    sim.step(10)
    return sim


def interrupted(work, is_under_way=lambda: True):
    """The signal is sent by Python code, so this also shows that the GIL is free."""

    def press_ctrl_c():
        while not (
            "tessera" in [thread.name for thread in threading.enumerate()] and is_under_way()
        ):
            time.sleep(0.01)
        time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=press_ctrl_c, daemon=True).start()
        work()
    signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("method", [Simulation.step, Simulation.run])
def test_ctrl_c_stops_at_a_whole_step(method):
    sim = Simulation("laser", parameters={"size": 200}, backend="cpu")
    sim.step()
    interrupted(lambda: method(sim, ENDLESS))
    stopped_at = sim.steps
    sim.step(3)
    assert sim.steps == stopped_at + 3 and sim.state_hash == hash_after(sim.steps)
    assert len(sim.series) == (stopped_at if method is Simulation.run else 0)


def test_ctrl_c_reaches_into_a_long_step():
    sim = Simulation("percolation", parameters={"samples": 10**8}, backend="cpu")
    interrupted(sim.step)
    sim.set(samples=2)
    sim.step()
    assert (sim.steps, sim.observables["samples_done"]) == (1, 2)


def test_ctrl_c_stops_a_sweep_and_a_run():
    endless = {"parameters": {"size": 256}, "steps": ENDLESS, "every": 1000}
    interrupted(lambda: tessera.sweep("laser", replicas=2, **endless))
    interrupted(lambda: tessera.run("laser", out="part", **endless), lambda: os.path.exists("part"))
    assert tessera.resume("part").state_hash == tessera.open("part").state_hash


def test_threads_share_nothing_or_take_turns():
    with ThreadPoolExecutor(4) as pool:
        hashes = list(pool.map(hash_after, [20] * 4, range(4)))
        shared = Simulation("laser", parameters={"size": 200})
        calls = [shared.step, lambda: shared.run(1), shared.picture, shared.copy] * 10
        list(pool.map(lambda call: call(), calls))
    assert hashes == [hash_after(20, seed) for seed in range(4)]
    assert shared.state_hash == hash_after(20)


INHERITED = []


def step_inherited(index):
    return stepped(INHERITED.pop(index)).state_hash


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_give_the_same_bits(method):
    models = ["laser", "ising"]
    expected = [hash_after(10, model=model) for model in models]
    INHERITED[:] = [Simulation(model, parameters={"size": 200}, backend="cpu") for model in models]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.starmap_async(hash_after, [(10, 1, m) for m in models]).get(60) == expected
        assert [sim.state_hash for sim in pool.map_async(stepped, INHERITED).get(60)] == expected
        if method == "fork":
            assert pool.map_async(step_inherited, [0, 0]).get(60) == expected
    INHERITED.clear()


def test_long_work_shows_a_bar_if_it_should(capsys):
    sim = Simulation("laser", parameters={"size": 200}, progress=True)
    shown = []

    def has_shown():
        shown.append(capsys.readouterr().err)
        return "/1000000000000 " in "".join(shown)

    interrupted(lambda: sim.step(ENDLESS), has_shown)
    assert "step/s" in "".join(shown)
