"""One function for each command. Each imports what it needs, so that the others start quickly."""

import json
import math
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

import gym_frozenq as fq
from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.idle_settings import make_quietly, refuse_idle
from gym_frozenq.agents.catalogue import DEFAULT_AGENT, all_settings, make_agent, refuse_unused
from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.cli.parser import LAKE_FLAGS, flag_of
from gym_frozenq.cli.printing import print_paragraphs
from gym_frozenq.envs.registry import DEFAULT_LAKE, LAKES
from gym_frozenq.formats.files import check_suffix, expand_patterns, make_folder
from gym_frozenq.locales import message
from gym_frozenq.rendering.views import VIEWS

SETTINGS = tuple(all_settings())


def _given(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _look(options: Namespace) -> dict[str, Any]:
    return {
        "view": checks.one_of("--view", options.view or "q", VIEWS),
        **({"theme": options.theme} if getattr(options, "theme", None) else {}),
    }


def _env(options: Namespace) -> Env:
    settings = _given(options, LAKE_FLAGS)
    env = make_quietly(options.map or options.env or DEFAULT_LAKE, settings)
    refuse_idle([env], settings, flag_of)
    EnvInfo(env).model  # noqa: B018 - refuses an env with no P now, and not after the training
    return env


def _env_and_agent(options: Namespace, seed: int | None) -> tuple[Env, QLearningAgent]:
    env, learning = _env(options), _given(options, SETTINGS)
    refuse_unused([options.agent or DEFAULT_AGENT], learning, flag_of)
    if options.command == "play":
        # From zeros, a player sees the reward spread back. Nothing is left to chance.
        learning = {"initial_q": 0.0, "epsilon": 0.0, **learning}
    return env, make_agent(env, options.agent or DEFAULT_AGENT, seed=seed, **learning)


def _discount_and_holds(options: Namespace) -> dict[str, Any]:
    given = options.discount
    return {
        "discount": None if given is None else checks.fraction("--discount", given),
        "holds": {"policy": fq.Policy, "values": fq.Values}.get(options.holds),
    }


def _print_json(figures: dict[str, Any]) -> None:
    """JSON has no infinity, so an endless mean is null."""
    endless = [name for name, x in figures.items() if isinstance(x, float) and not math.isfinite(x)]
    print(json.dumps({**figures, **dict.fromkeys(endless)}))


def train_command(options: Namespace) -> int:
    """Runs `frozenq train`."""
    from gym_frozenq.cli import run_folder, stopping
    from gym_frozenq.cli.training_job import train_and_draw

    look = _look(options)
    asked = None if options.episodes is None else checks.integer("--episodes", options.episodes, 1)
    flags = _given(options, ("env", "map", "agent", "seed", *SETTINGS, *LAKE_FLAGS))
    if options.resume:
        opening = run_folder.resumed_run(options.out, flags, flag_of)
    else:
        opening = run_folder.new_run(
            options.out, *_env_and_agent(options, options.seed or 0), flags
        )
    with opening as run:
        evaluation, random, findings, stopped = train_and_draw(
            run, asked, progress=not options.json, **look
        )
    episodes = run.agent.episodes
    if options.json:
        about = {"episodes": episodes, "stopped": stopped, "findings": list(map(str, findings))}
        baseline = {"random_success": random.success, "random_return": random.mean_return}
        _print_json({**evaluation.figures(), **baseline, **about, "out": str(run.folder)})
        return 0
    lines = [message("train.exact" if evaluation.exact else "train.sampled", episodes)]
    if stopped and stopped != "unknown":
        lines.append(message(f"train.{stopped}", stopping.MOST_BUDGETS))
    advice = ""
    if (
        stopped in ("flat", "cap") or "unfinished" in [x.kind for x in findings]
    ) and run.agent.name != "model-based":
        advice = message("train.advice", evaluation.value, evaluation.best_value)
    files = message("train.files", run.folder, ", ".join(run_folder.FILES))
    print_paragraphs("\n".join(lines), evaluation.text(random=random), *findings, advice, files)
    return 0


def show_command(options: Namespace) -> int:
    """Runs `frozenq show`."""
    from gym_frozenq.cli.saved_files import open_shown
    from gym_frozenq.media import picture_files
    from gym_frozenq.rendering.text import grid_text

    look, settings = _look(options), _given(options, LAKE_FLAGS)
    picture_files.check_names(options.png, options.gif)
    q, env, discount, about = open_shown(
        options.file, options.map or options.env, settings, **_discount_and_holds(options)
    )
    refuse_idle([env], settings, flag_of)
    evaluation = fq.evaluate(env, q, discount=discount)
    findings = fq.diagnose(env, q, discount=discount)
    look["discount"] = discount
    if look["view"] == "visits" and not hasattr(q, "as_estimate"):
        raise ValueError(message("picture.no_visits"))
    if options.png:
        picture_files.write_still(options.png, env, q, **look)
    if options.gif:
        picture_files.write_walk(options.gif, env, q, **look)
    if options.json:
        told = {
            "discount": evaluation.discount,
            "about": about,
            "findings": list(map(str, findings)),
        }
        _print_json({**evaluation.figures(), **told})
        return 0
    scene = fq.QValueOverlay(env, q, **{**look, "view": options.view or "policy"}).still_scene()
    print_paragraphs(
        "\n".join(about),
        "\n".join(filter(None, [scene.overlay and scene.overlay.note, grid_text(scene)])),
        evaluation.text(),
        *findings,
        "\n".join(message("wrote", path) for path in (options.png, options.gif) if path),
    )
    return 0


def grade_command(options: Namespace) -> int:
    """Runs `frozenq grade`."""
    from gym_frozenq.cli.grading import Grader, summary_of
    from gym_frozenq.formats.submissions import write_grades

    check_suffix(options.out, ".csv")
    is_env_given = bool(options.env or options.map)
    is_ice_assumed = not is_env_given and options.is_slippery is None
    grader = Grader(_env(options), **_discount_and_holds(options), is_ice_assumed=is_ice_assumed)
    make_folder(options.out.parent)
    grades = grader.grade_all(expand_patterns(options.paths))
    decimal = {"point": ".", "comma": ","}.get(options.decimal) or message("grade.decimal_mark")
    earlier = write_grades(options.out, map(grader.row, grades), decimal)
    files = [message("wrote", options.out)]
    files += [message("grade.comma")] * (decimal == "," and not options.decimal)
    files += [message("grade.earlier", options.out, earlier)] * bool(earlier)
    about = grader.about(options.map or options.env)
    print_paragraphs(*map("\n".join, (about, summary_of(grades), files)))
    return 0


def watch_command(options: Namespace) -> int:
    """Runs `frozenq watch` and `frozenq play`."""
    from gym_frozenq.lab.window import PlayWindow, WatchWindow

    env, agent = _env_and_agent(options, options.seed)
    kind = WatchWindow if options.command == "watch" else PlayWindow
    kind(env, agent, options.seed, **_look(options)).run()
    print_paragraphs(message("watch.after", agent.episodes), fq.evaluate(env, agent).text())
    return 0


play_command = watch_command


def sweep_command(options: Namespace) -> int:
    """Runs `frozenq sweep`."""
    from gym_frozenq.cli import charts
    from gym_frozenq.cli.stopping import default_episodes
    from gym_frozenq.training.sweep.grid import SettingsGrid

    sources = expand_patterns(options.map or []) or options.env or [DEFAULT_LAKE]
    source = sources if len(sources) > 1 else sources[0]
    fixed = _given(options, ("is_slippery", "reward_schedule"))
    axes = _given(options, ["agent", *SETTINGS, *(x for x in LAKE_FLAGS if x not in fixed)])
    grid, enough = SettingsGrid(source, axes, fixed), 0
    grid.check(flag_of)
    for params, _ in grid.points:  # a mistyped value is to fail now, and not as twenty runs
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
        raise KeyboardInterrupt(message("sweep.stopped", options.out)) from None
    if not result.histories() or result.folder is None:
        return 2  # `sweep` has said why
    charts.write_sweep(result.folder / "sweep.png", result)
    print_paragraphs(result, message("train.files", result.folder, "sweep.csv, sweep.png"))
    return 1 if result.failures else 0


def list_command(options: Namespace) -> int:
    """Runs `frozenq list`."""
    print_paragraphs(
        "\n".join(f"{env_id:<26}{message(entry.idea)}" for env_id, entry in LAKES.items())
    )
    return 0
