"""`frozenq watch` and `frozenq play`."""

from argparse import Namespace

import gym_frozenq as fq
from gym_frozenq.cli.common import env_and_agent_of, picture_options, print_paragraphs
from gym_frozenq.lab.window import PlayWindow, WatchWindow
from gym_frozenq.locales import ngettext


def watch_command(options: Namespace) -> int:
    """Runs `frozenq watch` and `frozenq play`."""
    env, agent = env_and_agent_of(options, options.seed)
    kind = WatchWindow if options.command == "watch" else PlayWindow
    kind(env, agent, options.seed, **picture_options(options)).run()
    print_paragraphs(
        ngettext("After {n:,} episode:", "After {n:,} episodes:", agent.episodes),
        fq.evaluate(env, agent).text(),
    )
    return 0
