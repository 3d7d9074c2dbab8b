"""The four moves, in FrozenLake's order, and the names that actions go by."""

from gym_frozenq.locales import LANGUAGES, N_, gettext, speaking

LEFT, DOWN, RIGHT, UP = MOVES = range(4)
NO_MOVE = -1

ARROWS = "←↓→↑"
# An env's actions are a tuple of names such as these. An action with no name has its number.
Actions = tuple[str, ...]
LAKE_ACTIONS: Actions = ("left", "down", "right", "up")
_COMPASS: Actions = ("west", "south", "east", "north")
_MOVE_OF = {name: move for names in (LAKE_ACTIONS, _COMPASS) for move, name in enumerate(names)}
_ACTION_LABELS = {
    "left": N_("Left"),
    "down": N_("Down"),
    "right": N_("Right"),
    "up": N_("Up"),
    "west": N_("West"),
    "south": N_("South"),
    "east": N_("East"),
    "north": N_("North"),
    "pickup": N_("Pickup"),
    "dropoff": N_("Dropoff"),
    "stick": N_("Stick"),
    "hit": N_("Hit"),
}


def numbered_actions(count: int) -> Actions:
    """Returns the names of actions that have none."""
    return tuple(map(str, range(count)))


def move_of(action: str) -> int:
    """Returns the way that an action points, or `NO_MOVE`."""
    return _MOVE_OF.get(action, NO_MOVE)


def action_label(action: str) -> str:
    """Returns an action's name for people."""
    return gettext(_ACTION_LABELS.get(action, action))


def action_words(actions: Actions) -> list[str]:
    """Returns the words that a user may write for the actions, in the current language."""
    return [action_label(action).lower() for action in actions]


def action_symbol(action: str, among: Actions = ()) -> str:
    """Returns an action's arrow or first letter, or its number if letters `among` them clash.

    >>> [action_symbol(each) for each in ("north", "pickup", "12")]
    ['↑', 'P', '12']
    >>> action_symbol("sleep", among=("study", "sleep"))
    '1'
    """
    if action in _MOVE_OF:
        return ARROWS[_MOVE_OF[action]]
    if action.lstrip("+-").isdecimal():
        return action
    is_clear = len(set(map(action_symbol, among))) == len(among)
    return action[0].upper() if is_clear else str(among.index(action))


def actions_by_word(actions: Actions) -> dict[str, int]:
    """Returns the action that each word or arrow names, in any of our languages.

    >>> actions_by_word(("up", "right", "down", "left"))["izquierda"]
    3
    """
    words: dict[str, int] = {}
    for number, action in enumerate(actions):
        move = move_of(action)
        names = [action] if move == NO_MOVE else [LAKE_ACTIONS[move], _COMPASS[move], ARROWS[move]]
        for name in names:
            if not name.isdecimal():
                for language in LANGUAGES:
                    with speaking(language):
                        words[action_label(name).casefold()] = number
    return words


def move_between(origin: int, target: int, n_cols: int) -> int:
    """Returns the move from one cell to a neighbour, or `NO_MOVE` for any other pair.

    >>> move_between(9, 13, n_cols=4) == DOWN
    True
    """
    offset = (target // n_cols - origin // n_cols, target % n_cols - origin % n_cols)
    return {(0, -1): LEFT, (1, 0): DOWN, (0, 1): RIGHT, (-1, 0): UP}.get(offset, NO_MOVE)
