"""The `tessera` command of a wheel. It stands apart so that it need not import the package."""

import os
import signal
import sys


def main() -> None:
    """Becomes the program that lies in the package."""
    packages = os.path.dirname(os.path.dirname(__file__))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(os.path.join(packages, "tessera", "bin", "tessera"), ["tessera", *sys.argv[1:]])
