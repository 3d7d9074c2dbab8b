"""`frozenq sweep`."""

from argparse import Namespace

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import make_agent
from gym_frozenq.cli import charts
from gym_frozenq.cli.common import SETTINGS, given_flags, print_paragraphs
from gym_frozenq.cli.parser import LAKE_FLAGS, flag_of
from gym_frozenq.cli.stopping import default_episodes
from gym_frozenq.envs.making import make_quietly
from gym_frozenq.envs.registry import DEFAULT_LAKE
from gym_frozenq.formats.files import expand_patterns
from gym_frozenq.locales import _
from gym_frozenq.training.sweep.grid import SettingsGrid


def sweep_command(options: Namespace) -> int:
    """Runs `frozenq sweep`."""
    sources = expand_patterns(options.map or []) or options.env or [DEFAULT_LAKE]
    source = sources if len(sources) > 1 else sources[0]
    fixed = given_flags(options, ("is_slippery", "reward_schedule"))
    axes = given_flags(options, ["agent", *SETTINGS, *(x for x in LAKE_FLAGS if x not in fixed)])
    grid, enough = SettingsGrid(source, axes, fixed), 0
    grid.check(flag_of)
    for params, __ in grid.points:  # a mistyped value is to fail now, and not as twenty runs
        where, settings, agent, learning = grid.split(params)
        env = make_quietly(where, settings)
        make_agent(env, agent, seed=0, **learning)
        enough = max(enough, default_episodes(env))
    try:
        result = fq.sweep(
            source,
            episodes=enough if options.episodes is None else options.episodes,
            seeds=options.seeds,
            grid=axes,
            env_kwargs=fixed,
            checkpoints=options.checkpoints,
            out=options.out,
            workers=options.workers,
        )
    except KeyboardInterrupt:
        raise KeyboardInterrupt(
            _(
                "Stopped. The finished runs are in {folder}, and the same command runs the rest.",
                folder=options.out,
            )
        ) from None
    if not result.histories() or result.folder is None:
        return 2  # `sweep` has said why
    charts.write_sweep(result.folder / "sweep.png", result)
    print_paragraphs(
        result, _("In {folder}: {names}", folder=result.folder, names="sweep.csv, sweep.png")
    )
    return 1 if result.failures else 0
