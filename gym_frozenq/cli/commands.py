"""One function for each command. Each imports what it needs, so that the others start quickly."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gymnasium as gym

import gym_frozenq as fq
from gym_frozenq.cli.parser import LAKE_FLAGS
from gym_frozenq.envs.inspection import Env, bare_lake, map_of
from gym_frozenq.envs.making import make_env
from gym_frozenq.envs.registry import LAKES
from gym_frozenq.formats.files import free_name, make_folder
from gym_frozenq.lake import checks
from gym_frozenq.learning.agents import SETTINGS, QLearningAgent, make_agent
from gym_frozenq.rendering.views import VIEWS

_DEFAULT_LAKE = "FrozenQ/FrozenLake-v1"
_PLAIN_SYMBOLS = str.maketrans(
    {**dict(zip("←↓→↑−", "<v>^-", strict=True)), "γ": "gamma", "α": "alpha"}
)
_RANDOM_AGENT = {"en": "Random agent", "es": "Agente al azar"}


def _given(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _look(options: Namespace) -> dict[str, Any]:
    return {"view": checks.one_of("--view", options.view, VIEWS), "language": options.language}


def _lake(source: Any, **kwargs: Any) -> Env:
    try:
        env = make_env(source, **kwargs)
    except gym.error.UnregisteredEnv as error:
        raise ValueError(f"there is no env {source}; `frozenq list` shows the ids") from error
    except TypeError as error:
        raise ValueError(
            f"{source} does not take all of {', '.join(kwargs)}; the FrozenQ/ ids do"
        ) from error
    bare_lake(env)
    return env


def _lake_and_agent(options: Namespace, seed: int | None) -> tuple[Env, QLearningAgent]:
    env = _lake(options.map or options.env or _DEFAULT_LAKE, **_given(options, LAKE_FLAGS))
    return env, make_agent(env, seed=seed, **_given(options, ("agent", *SETTINGS)))


def _print(*parts: object) -> None:
    """Prints paragraphs. A console or a pipe that lacks arrows gets stand-ins, not an error."""
    text, encoding = (
        "\n\n".join(str(part) for part in parts if part),
        sys.stdout.encoding or "utf-8",
    )
    if not encoding.lower().startswith("utf"):
        text = text.translate(_PLAIN_SYMBOLS)
    print(text.encode(encoding, "replace").decode(encoding))


def train_command(options: Namespace) -> int:
    """Runs `frozenq train`."""
    from gym_frozenq import experiment

    look = _look(options)
    asked = None if options.episodes is None else checks.integer("--episodes", options.episodes, 1)
    if options.resume:
        folder, env, agent, left = experiment.reopen(options.out)
        if _given(options, ("env", "map", "agent", "seed", *SETTINGS, *LAKE_FLAGS)):
            print("Resuming with the saved lake, settings and seed.", file=sys.stderr)
        seed = None
    else:
        seed = options.seed or 0
        env, agent = _lake_and_agent(options, seed)
        folder, left = experiment.new_folder(options.out), 0
    episodes = asked or left or experiment.default_episodes(env)
    report = experiment.run(
        folder, env, agent, episodes, seed=seed, progress=not options.json, **look
    )
    if options.json:
        figures = {**asdict(report.evaluation), "random_success": report.random_success}
        about = {"episodes": report.episodes, "findings": list(map(str, report.findings))}
        print(json.dumps({**figures, **about, "out": str(folder)}))
        return 0
    lines = report.evaluation.text(options.language).splitlines()
    lines.insert(1, f"{_RANDOM_AGENT[options.language]:<15}{report.random_success:>8.1%}")
    _print(
        f"Trained for {report.episodes:,} episodes. These figures are exact, not sampled.",
        "\n".join(lines),
        *report.findings,
        f"In {folder}: {', '.join(experiment.FILES)}",
    )
    return 0


def show_command(options: Namespace) -> int:
    """Runs `frozenq show`."""
    from gym_frozenq import pictures
    from gym_frozenq.learning.stored import open_stored
    from gym_frozenq.rendering.scene import Knowledge
    from gym_frozenq.rendering.text import grid_text

    look = _look(options)
    stored = open_stored(options.file, options.map or options.env, _given(options, LAKE_FLAGS))
    env, q = stored.env, stored.q
    known = Knowledge(q.q, q.untried()) if isinstance(q, QLearningAgent) else Knowledge(q)
    _print(
        stored.about,
        grid_text(map_of(env), known),
        fq.evaluate(env, q).text(options.language),
        *fq.diagnose(env, q, language=options.language),
    )
    if options.png:
        path = free_name(options.png)
        pictures.write_png(path, env, q, **look)
        _print(f"Wrote {path}")
    if options.gif:
        _print(f"Wrote {pictures.write_walk(options.gif, env, q, **look)}")
    return 0


def run_command(options: Namespace) -> int:
    """Prepares `frozenq run`; `main` then runs the script."""
    if not Path(options.script).is_file():
        raise ValueError(f"there is no script {options.script}; give the path of a Python file")
    if options.q and options.q.split(".")[0].encode() not in Path(options.script).read_bytes():
        print(f"frozenq: warning: the script has no global named {options.q}", file=sys.stderr)
    fq.enrich(
        options.q,
        gif_dir=options.gif,
        log=options.log or options.gif / "monitor.csv",
        **_look(options),
    )
    print(f"frozenq: GIFs go to {options.gif}", file=sys.stderr)
    return 0


def watch_command(options: Namespace) -> int:
    """Runs `frozenq watch` and `frozenq play`."""
    from gym_frozenq.live import Play, Watch

    env, agent = _lake_and_agent(options, options.seed)
    (Watch if options.command == "watch" else Play)(
        env, agent, options.seed, **_look(options)
    ).run()
    _print(f"After {agent.episodes:,} episodes:", fq.evaluate(env, agent).text(options.language))
    return 0


play_command = watch_command


def sweep_command(options: Namespace) -> int:
    """Runs `frozenq sweep`."""
    from concurrent.futures import ProcessPoolExecutor

    from gym_frozenq import experiment, pictures

    sources = options.map or options.env or [_DEFAULT_LAKE]
    fixed = _given(options, ("is_slippery", "reward_schedule"))
    grid = _given(
        options, ["agent", *SETTINGS, *(name for name in LAKE_FLAGS if name not in fixed)]
    )
    lakes = [_lake(source, **fixed) for source in sources]
    enough = max(map(experiment.default_episodes, lakes))
    for name, values in grid.items():  # a mistyped value is to fail now, not as twenty runs
        for value in values:
            if name in LAKE_FLAGS:
                _lake(sources[0], **{name: value})
            else:
                make_agent(lakes[0], seed=0, **{name: value})
    checks.integer("--seeds", options.seeds, 1)
    make_folder(options.out)
    workers = None if options.workers is None else checks.integer("--workers", options.workers, 1)
    with ProcessPoolExecutor(workers) if workers else nullcontext() as executor:
        result = fq.sweep(
            sources if len(sources) > 1 else sources[0],
            episodes=enough if options.episodes is None else options.episodes,
            seeds=options.seeds,
            grid=grid,
            env_kwargs=fixed,
            executor=executor,
        )
    if not result.histories():
        return 2  # `sweep` has said why
    table = result.to_csv(options.out / "sweep.csv")
    plot = free_name(table.with_suffix(".png"))
    pictures.write_sweep(plot, result)
    _print(result, f"Wrote {table} and {plot}")
    return 1 if result.failures else 0


def list_command(options: Namespace) -> int:
    """Runs `frozenq list`."""
    _print("\n".join(f"{env_id:<26}{entry.idea}" for env_id, entry in LAKES.items()))
    return 0
