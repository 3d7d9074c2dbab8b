import os
import random
import signal
from pathlib import Path

import numpy as np
import pytest

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["MPLBACKEND"] = "Agg"
# Many tests start a new Python. Idle threads, and compiling the package again, slow each start.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A background job may ignore these signals, and so would the processes that the tests send them to.
for name, handler in {"SIGINT": signal.default_int_handler, "SIGHUP": signal.SIG_DFL}.items():
    if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
        signal.signal(getattr(signal, name), handler)

# The search for doctests would import the other files here too, and some need optional packages.
collect_ignore = [x for x in Path(__file__).parent.glob("*.py") if not x.name.startswith("test_")]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _with_seeded_globals():
    """Users' code in the tests draws from these, and a test must not pass or fail by chance."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
