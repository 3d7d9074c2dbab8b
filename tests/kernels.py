"""What the tests with a screen and those without one both ask of a real kernel."""

import nbformat
from nbclient import NotebookClient

WALK = """import sys, gymnasium as gym, gym_frozenq as fq
env = gym.make("FrozenQ/Classroom-v0", render_mode="human")
env.reset(); env.step(1); env.close()
print("SDL was started" if "pygame" in sys.modules else "SDL was left alone", end="")"""


def human_mode_in_a_kernel():
    """Returns how many pictures the cell shows, and all that it prints."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(WALK)])
    outputs = NotebookClient(notebook, timeout=120).execute().cells[0].outputs
    pictures = [each for each in outputs if "image/png" in each.get("data", {})]
    return len(pictures), "".join(each.get("text", "") for each in outputs)
