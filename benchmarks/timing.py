"""How every peer is timed and reported."""

import fnmatch
import json
import statistics
import sys
import time
from collections.abc import Callable, Mapping


def report(model: str, peer: str, updates: float, run: Callable[[], object]) -> None:
    """Prints G updates a second, from the median of five runs after a warm-up."""
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    rate = updates / statistics.median(seconds[1:]) / 1e9
    print(json.dumps({"model": model, "peer": peer, "rate": round(rate, 4)}), flush=True)


def run_chosen(models: Mapping[str, Callable[[], None]]) -> None:
    """Times what the command line names, in which * stands for any text, or else everything."""
    patterns = sys.argv[1:] or ["*"]
    unknown = [pattern for pattern in patterns if not fnmatch.filter(models, pattern)]
    if unknown:
        sys.exit(f"unknown model {', '.join(unknown)}; choose from {', '.join(models)}")
    for pattern in patterns:
        for name in fnmatch.filter(models, pattern):
            models[name]()
