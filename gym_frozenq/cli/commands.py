"""One function for each command. Each imports what it needs, so that the others start quickly."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

import gym_frozenq as fq
from gym_frozenq import checks
from gym_frozenq.agents.agents import SETTINGS, QLearningAgent, make_agent
from gym_frozenq.cli.parser import LAKE_FLAGS, flag_of
from gym_frozenq.envs.idle_settings import make_quietly, refuse_idle
from gym_frozenq.envs.registry import LAKES
from gym_frozenq.formats.files import free_name, make_folder
from gym_frozenq.locales import say
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.stack import Env
from gym_frozenq.rendering.views import VIEWS

_DEFAULT_LAKE = "FrozenQ/FrozenLake-v1"
_PLAIN_SYMBOLS = str.maketrans(
    {**dict(zip("←↓→↑−", "<v>^-", strict=True)), "γ": "gamma", "α": "alpha"}
)


def _given(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _look(options: Namespace) -> dict[str, Any]:
    return {
        "view": checks.one_of("--view", options.view or "q", VIEWS),
        "language": options.language,
    }


def _env_and_agent(options: Namespace, seed: int | None) -> tuple[Env, QLearningAgent]:
    settings = _given(options, LAKE_FLAGS)
    env = make_quietly(options.map or options.env or _DEFAULT_LAKE, settings)
    refuse_idle([env], settings, flag_of)
    Reading(env).model  # noqa: B018 - refuses an env with no P now, and not after the training
    learning = _given(options, SETTINGS)
    if options.agent == "random" and learning:
        raise ValueError(f"{flag_of(next(iter(learning)))} can have no effect on --agent random")
    if options.command == "play":
        # From zeros, a player sees the reward spread back. Nothing is left to chance.
        learning = {"initial_q": 0.0, "epsilon": 0.0, **learning}
    return env, make_agent(env, options.agent or "q-learning", seed=seed, **learning)


def _print(*parts: object) -> None:
    """Prints paragraphs. A console or a pipe that lacks arrows gets stand-ins, not an error."""
    text = "\n\n".join(str(part) for part in parts if part)
    encoding = sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_PLAIN_SYMBOLS)
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def _print_json(figures: dict[str, Any]) -> None:
    """JSON has no infinity, so an endless mean is null."""
    endless = [name for name, x in figures.items() if isinstance(x, float) and not math.isfinite(x)]
    print(json.dumps({**figures, **dict.fromkeys(endless)}), flush=True)


def train_command(options: Namespace) -> int:
    """Runs `frozenq train`."""
    from gym_frozenq.workflows import run_folder

    look, language = _look(options), options.language
    asked = None if options.episodes is None else checks.integer("--episodes", options.episodes, 1)
    if options.resume:
        given = _given(options, ("env", "map", "agent", "seed", *SETTINGS, *LAKE_FLAGS))
        folder, env, agent, left = run_folder.reopen(options.out, given, flag_of)
        seed = None
    else:
        seed = options.seed or 0
        env, agent = _env_and_agent(options, seed)
        folder, left = run_folder.new_folder(options.out), 0
    episodes = asked or left or run_folder.default_episodes(env)
    given = _given(options, ("env", "map", "agent", "seed", *SETTINGS, *LAKE_FLAGS))
    report = run_folder.run(
        folder, env, agent, episodes, seed=seed, progress=not options.json, flags=given, **look
    )
    evaluation, random = report.evaluation, report.random
    if options.json:
        about = {"episodes": report.episodes, "findings": list(map(str, report.findings))}
        baseline = {"random_success": random.success, "random_return": random.mean_return}
        _print_json({**evaluation.figures(), **baseline, **about, "out": str(folder)})
        return 0
    _print(
        say("train.exact" if evaluation.exact else "train.sampled", language, report.episodes),
        evaluation.text(language, random=random),
        *report.findings,
        say("train.files", language, folder, ", ".join(run_folder.FILES)),
    )
    return 0


def show_command(options: Namespace) -> int:
    """Runs `frozenq show`."""
    from gym_frozenq.rendering.text import grid_text
    from gym_frozenq.workflows import picture_files
    from gym_frozenq.workflows.showing import open_shown

    look, language, settings = _look(options), options.language, _given(options, LAKE_FLAGS)
    picture_files.check_names(options.png, options.gif)
    q, env, discount, about = open_shown(
        options.file,
        options.map or options.env,
        settings,
        discount=None
        if options.discount is None
        else checks.fraction("--discount", options.discount),
        holds={"policy": fq.Policy, "values": fq.Values}.get(options.holds),
        language=language,
    )
    refuse_idle([env], settings, flag_of)
    evaluation = fq.evaluate(env, q, discount=discount)
    findings = fq.diagnose(env, q, language=language, discount=discount)
    look["discount"], written = discount, []  # first the files, which a closed pipe must not stop
    if options.png:
        written.append(free_name(options.png))
        picture_files.write_still(written[-1], env, q, **look)
    if options.gif:
        written.append(picture_files.write_walk(options.gif, env, q, **look))
    if options.json:
        told = {
            "discount": evaluation.discount,
            "about": about,
            "findings": list(map(str, findings)),
        }
        _print_json({**evaluation.figures(), **told})
        return 0
    scene = fq.QValueOverlay(env, q, **{**look, "view": options.view or "policy"}).still_scene()
    _print(
        "\n".join(about),
        "\n".join(filter(None, [scene.overlay and scene.overlay.note, grid_text(scene)])),
        evaluation.text(language),
        *findings,
        "\n".join(say("wrote", language, path) for path in written),
    )
    return 0


def watch_command(options: Namespace) -> int:
    """Runs `frozenq watch` and `frozenq play`."""
    from gym_frozenq.interactive.window import Play, Watch

    env, agent = _env_and_agent(options, options.seed)
    kind = Watch if options.command == "watch" else Play
    kind(env, agent, options.seed, **_look(options)).run()
    language = options.language
    _print(say("watch.after", language, agent.episodes), fq.evaluate(env, agent).text(language))
    return 0


play_command = watch_command


def sweep_command(options: Namespace) -> int:
    """Runs `frozenq sweep`."""
    from concurrent.futures import ProcessPoolExecutor
    from itertools import product

    from gym_frozenq.workflows import picture_files, run_folder

    sources = options.map or options.env or [_DEFAULT_LAKE]
    fixed = _given(options, ("is_slippery", "reward_schedule"))
    lake_axes = _given(options, [name for name in LAKE_FLAGS if name not in fixed])
    agent_axes = _given(options, ["agent", *SETTINGS])
    # A mistyped value is to fail now, and not as twenty runs.
    envs = [
        make_quietly(source, {**fixed, **dict(zip(lake_axes, values, strict=True))})
        for source, *values in product(sources, *lake_axes.values())
    ]
    refuse_idle(envs, lake_axes, flag_of)
    for name, values in agent_axes.items():
        for value in values:
            make_agent(envs[0], seed=0, **{name: value})
    checks.integer("--seeds", options.seeds, 1)
    workers = None if options.workers is None else checks.integer("--workers", options.workers, 1)
    enough = max(map(run_folder.default_episodes, envs))
    make_folder(options.out)
    with ProcessPoolExecutor(workers) if workers else nullcontext() as executor:
        result = fq.sweep(
            sources if len(sources) > 1 else sources[0],
            episodes=enough if options.episodes is None else options.episodes,
            seeds=options.seeds,
            grid={**agent_axes, **lake_axes},
            env_kwargs=fixed,
            executor=executor,
        )
    if not result.histories():
        return 2  # `sweep` has said why
    table = result.to_csv(options.out / "sweep.csv")
    plot = free_name(table.with_suffix(".png"))
    picture_files.write_sweep(plot, result)
    _print(result, f"Wrote {table} and {plot}")
    return 1 if result.failures else 0


def list_command(options: Namespace) -> int:
    """Runs `frozenq list`."""
    _print("\n".join(f"{env_id:<26}{entry.idea}" for env_id, entry in LAKES.items()))
    return 0
