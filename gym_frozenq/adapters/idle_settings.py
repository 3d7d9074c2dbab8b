"""Refuses settings that could have no effect, where a warning would be missed."""

from collections.abc import Callable, Collection, Iterable

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.locales import _


def refuse_idle(
    envs: Iterable[Env], given: Collection[str], spell: Callable[[str], str] = str
) -> None:
    """Raises if one of the `given` settings has no effect on any of the envs."""
    idle = [_idle_settings(env) for env in envs]
    for name in given:
        if idle and all(name in each for each in idle):
            raise ValueError(
                _(
                    "{setting} can have no effect without {need}; add that, or leave the "
                    "setting out",
                    setting=spell(name),
                    need=idle[0][name],
                )
            )


def _idle_settings(env: Env) -> dict[str, str]:
    family, spec = gym_internals.family_of(env), env.unwrapped.spec
    if family == gym_internals.LAKE:
        return gym_internals.physics_of(env).idle_settings(gym_internals.map_of(env))
    if family != gym_internals.TAXI or spec is None:
        return {}
    needs = {"rainy_probability": "is_rainy", "fickle_probability": "fickle_passenger"}
    return {name: f"{need}=True" for name, need in needs.items() if not spec.kwargs.get(need)}
