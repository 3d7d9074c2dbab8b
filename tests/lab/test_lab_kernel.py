"""The lab's messages through a real kernel, with this file in place of the page."""

import base64
import io

import pytest
from jupyter_client.manager import run_kernel
from PIL import Image

WIDGET = "application/vnd.jupyter.widget-view+json"
CELL = """import gymnasium as gym, gym_frozenq as fq
lab = fq.lab(gym.make("FrozenQ/Classroom-v0"), seed=0)
lab"""
# The package knows Colab by this module.
AS_ON_COLAB = "import sys, types; sys.modules['google.colab'] = types.ModuleType('google.colab')"


def run(kernel, code):
    """Runs a cell, and returns the contents of the messages that it causes."""
    messages = []
    reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=120)["content"]
    assert reply["status"] == "ok", reply
    return [each["content"] for each in messages]


def ask(kernel, widget, **request):
    """Sends what the page would send, and returns the frame that answers it."""
    data = {"method": "custom", "content": request}
    sent = kernel.session.msg("comm_msg", {"comm_id": widget, "data": data})
    kernel.shell_channel.send(sent)
    while True:
        message = kernel.get_iopub_msg(timeout=60)
        frame = message["content"].get("data", {}).get("content", {})
        if "picture" in frame:
            # Colab gives a message to the cell that caused it, and to no other.
            assert message["parent_header"]["msg_id"] == sent["header"]["msg_id"]
            assert not frame["error"]
            return frame


@pytest.mark.slow
def test_on_colab_each_request_gets_its_own_frame():
    with run_kernel() as kernel:
        run(kernel, AS_ON_COLAB)
        outputs = [each.get("data", {}) for each in run(kernel, CELL)]
        (widget,) = (each[WIDGET]["model_id"] for each in outputs if WIDGET in each)
        first = ask(kernel, widget, is_first=True)["picture"]
        assert Image.open(io.BytesIO(base64.b64decode(first))).width > 400
        pictures = [ask(kernel, widget, events=[["step"]])["picture"] for _ in range(3)]
        assert all(pictures) and first not in pictures
        printed = [each.get("text", "") for each in run(kernel, "print(lab.agent.visits.sum())")]
        assert "".join(printed) == "3\n"
