"""`frozenq run`."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from gym_frozenq import checks
from gym_frozenq.cli.parser import DEFAULT_OUT
from gym_frozenq.inspector.options import options_of
from gym_frozenq.inspector.running import prepare
from gym_frozenq.locales import _
from gym_frozenq.rendering.views import VIEWS


def run_command(options: Namespace) -> Callable[[], int]:
    """Checks the command, and returns a function that runs the script and gives its exit code."""
    script = Path(options.script)
    if not script.is_file():
        raise ValueError(
            _(
                "there is no script {script}; give the path of a Python file or a notebook",
                script=options.script,
            )
        )
    out = options.out or options.gif or DEFAULT_OUT / script.stem
    look = checks.one_of("--view", options.view or "q", VIEWS), options.language
    files = out, options.gif, options.log
    asked = options_of(
        options.q, *files, *look, is_prompt=False, gym_api=options.gym_api, script=script
    )
    return prepare(options.script, options.arguments, asked)
