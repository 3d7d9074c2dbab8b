"""The four actions, in Gymnasium's order."""

LEFT, DOWN, RIGHT, UP = ACTIONS = range(4)
NO_MOVE = -1

ARROWS = "←↓→↑"
ACTION_NAMES = {
    "en": ("Left", "Down", "Right", "Up"),
    "es": ("Izquierda", "Abajo", "Derecha", "Arriba"),
}
LANGUAGES = tuple(ACTION_NAMES)
ACTION_BY_NAME = {
    name.casefold(): action
    for names in (*ACTION_NAMES.values(), ARROWS)
    for action, name in enumerate(names)
}


def move_between(origin: int, target: int, n_cols: int) -> int:
    """Returns the move from one cell to a neighbour, or `NO_MOVE` for any other pair.

    >>> move_between(9, 13, n_cols=4) == DOWN
    True
    """
    offset = (target // n_cols - origin // n_cols, target % n_cols - origin % n_cols)
    return {(0, -1): LEFT, (1, 0): DOWN, (0, 1): RIGHT, (-1, 0): UP}.get(offset, NO_MOVE)
