"""`frozenq show`: opens a saved file with the env that it belongs to, and evaluates it."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium as gym

import gym_frozenq as fq
from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.idle_settings import refuse_idle
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.cli.common import (
    discount_and_holds,
    given_flags,
    picture_options,
    print_json,
    print_paragraphs,
)
from gym_frozenq.cli.parser import LAKE_FLAGS, flag_of
from gym_frozenq.cli.saved_files import (
    DISCOUNT_SOURCES,
    OUR_VERSION_OF,
    describe,
    fits_another_map,
    learnt_in,
    read_saved,
    stock_env_that_fits,
    success_on_other_ice,
)
from gym_frozenq.envs.making import make_quietly, newest_id
from gym_frozenq.envs.registry import DEFAULT_LAKE
from gym_frozenq.formats.files import naming
from gym_frozenq.formats.tables.any_file import TableFile
from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.locales import N_, _
from gym_frozenq.media import picture_files
from gym_frozenq.rendering.text import grid_text

_CONTENTS = {
    "q": N_("The file holds Q-values."),
    "values": N_("The file holds values V, which act by looking one step ahead."),
    "actions": N_("The file holds a policy, with one action for each state."),
    "chances": N_("The file holds a stochastic policy, with a chance for each action."),
}


def show_command(options: Namespace) -> int:
    """Runs `frozenq show`."""
    look, settings = picture_options(options), given_flags(options, LAKE_FLAGS)
    picture_files.check_names(options.png, options.gif)
    q, env, discount, about = _open(options, settings)
    refuse_idle([env], settings, flag_of)
    evaluation = fq.evaluate(env, q, discount=discount)
    findings = fq.diagnose(env, q, discount=discount) if has_model(env) else []
    look["discount"] = discount
    if look["view"] == "visits" and not hasattr(q, "as_estimate"):
        raise ValueError(_("a bare table does not know its visits; pass the agent"))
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
        print_json({**evaluation.figures(), **told})
        return 0
    scene = fq.QValueOverlay(env, q, **{**look, "view": options.view or "policy"}).still_scene()
    print_paragraphs(
        "\n".join(about),
        "\n".join(filter(None, [scene.overlay and scene.overlay.note, grid_text(scene)])),
        evaluation.text(),
        *findings,
        "\n".join(_("Wrote {path}", path=path) for path in (options.png, options.gif) if path),
    )
    return 0


class _Opened(NamedTuple):
    """What a file holds, its env, its γ if that is known, and lines that say which and why."""

    q: object
    env: Env
    discount: float | None
    about: list[str]


def _open(options: Namespace, settings: Mapping[str, Any]) -> _Opened:
    """Reads a file for the env that the flags give or, with none, the one that the file tells."""
    path, source, given = options.file, options.map or options.env, discount_and_holds(options)
    discount, (file, agent) = given["discount"], read_saved(path)
    is_ice_assumed = "is_slippery" not in settings and source is None
    if source is not None:
        env, why = make_quietly(source, settings), _("as given")
    elif file.env_id or (agent and (agent.map or agent.origin.env or not _is_stock_size(agent))):
        with naming(path, _("the env that it names cannot be made; give it with --env or --map")):
            env = agent.origin.make(settings) if agent else _course_env(file, settings)
        is_lake = gym_internals.family_of(env) == gym_internals.LAKE
        is_ice_assumed &= is_lake and not agent and "is_slippery" not in (file.env_kwargs or {})
        why = _("as the file says")
        if is_ice_assumed:
            why = _(
                "the file does not say whether the ice slips, so slippery is assumed; to "
                "change that, use --no-slippery"
            )
    else:
        with naming(path):
            env = _assumed_env(file.table, settings)
        why = _("assumed from the table's size; for another, use --env, --map or --no-slippery")
    env_info = EnvInfo(env)
    with naming(path):
        q = learnt_in(file, agent, env_info, given["holds"])
        estimate = estimate_of(q, env_info, discount)
    gamma_why = "given" if discount is not None else "default" if file.discount is None else "told"
    discount = file.discount if discount is None else discount
    about = [
        f"{describe(env_info)} ({why})",
        _(_CONTENTS[estimate.kind]),
        _(DISCOUNT_SOURCES[gamma_why], discount=estimate.discount_or(discount)),
    ]
    if env_info.layout.is_lake and is_ice_assumed:  # noqa: SIM102
        if success := success_on_other_ice(env, q, discount):
            is_slippery = env_info.layout.physics.is_slippery
            about.append(
                _(
                    "This does far better on firm ice, with a success of {success:.1%}. If it "
                    "was learnt there, add --no-slippery.",
                    success=success,
                )
                if is_slippery
                else _(
                    "This does far better on slippery ice, with a success of {success:.1%}. If "
                    "it was learnt there, add --slippery.",
                    success=success,
                )
            )
    if source is None and not agent and fits_another_map(q, env_info):
        about.append(
            _(
                "The table has values in this map's holes and none on some of its ice, so "
                "it may be for another map. Give that with --map."
            )
        )
    return _Opened(q, env, discount, about)


def _is_stock_size(agent: QLearningAgent) -> bool:
    """Whether a table is CliffWalking's or Taxi's, whose agents did not name them in format 1."""
    return agent.q.shape in ((48, 4), (500, 6))


def _course_env(file: TableFile, settings: Mapping[str, Any]) -> Env:
    # Only envs that we know: an id such as "module:Env-v0" would import whatever it names.
    env_id = OUR_VERSION_OF.get(str(file.env_id), str(file.env_id))
    kwargs = dict(file.env_kwargs or {})
    name = env_id.partition("-")[0]
    if name in ("Taxi", "CliffWalking"):
        env_id = str(newest_id(name))
        kwargs = {key: kwargs[key] for key in ["max_episode_steps"] if key in kwargs}
    elif not env_id.startswith("FrozenQ/") or env_id not in gym.registry:
        raise ValueError(
            _("{env_id!r} is not FrozenLake, CliffWalking or Taxi", env_id=file.env_id)
        )
    return make_quietly(env_id, {**kwargs, **settings})


def _assumed_env(table: object, settings: Mapping[str, Any]) -> Env:
    env_id = stock_env_that_fits(table) or DEFAULT_LAKE
    try:
        contents_of(table, EnvInfo(gym.make(env_id)).layout.shape)
    except ValueError as error:
        raise ValueError(
            _("{error} (if it is for another env, give that with --env or --map)", error=error)
        ) from None
    return make_quietly(env_id, settings)
