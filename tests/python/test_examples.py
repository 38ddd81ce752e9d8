import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def example(name):
    return runpy.run_path(ROOT / "examples/python" / name)


def test_the_manuals_code_runs():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) >= 6
    exec("\n".join(blocks), {})


def test_the_fit_finds_the_true_chance():
    # Over 30 observed outbreaks, the fit has a standard deviation of 0.0012.
    assert example("fit_infection.py")["fit"].x == pytest.approx(0.04, abs=0.005)


def test_vaccinating_hubs_is_best():
    shares = example("vaccinate_hubs.py")["shares"]
    low, high = shares["mean"] - 3 * shares["sem"], shares["mean"] + 3 * shares["sem"]
    assert high["hubs"] < low["random"] / 4 and high["random"] < low["nobody"]


def test_scaling_finds_the_threshold_and_the_exponent():
    # Over 10 seeds, their standard deviations are 0.0007 and 0.044.
    found = example("finite_size_scaling.py")
    assert found["p_c"] == pytest.approx(0.592746, abs=0.003)
    assert found["nu"] == pytest.approx(4 / 3, abs=0.18)


def test_better_links_warn_sooner():
    races = example("fire_sensors.py")["races"]
    assert races["destroyed"].nunique() == 1 and races["destroyed"][0] > 150
    assert races["mean_lead"].is_monotonic_increasing
    assert races["warned_first"][0] == 0 and races["warned_first"][1] > 0.95
