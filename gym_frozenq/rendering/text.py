"""The lake and the overlay as text, for `ansi` mode and the terminal."""

from gym_frozenq.lake.actions import ACTION_NAMES, ACTIONS, ARROWS
from gym_frozenq.lake.tiles import Grid, per_cell
from gym_frozenq.rendering import phrases
from gym_frozenq.rendering.scene import Knowledge, Scene
from gym_frozenq.rendering.views import VIEWS, best_actions, mark

_WIDEST_WITH_NUMBERS = 16
_ARROW_BY_BITS = ["".join(ARROWS[a] for a in ACTIONS if bits >> a & 1) or "·" for bits in range(16)]


def _highlighted(text: str) -> str:
    return f"\x1b[41m{text}\x1b[0m"


def lake_text(desc: Grid, state: int, last_action: int | None) -> str:
    """Returns stock FrozenLake's text, to the letter."""
    rows = [row.tobytes().decode() for row in desc]
    row, col = divmod(int(state), desc.shape[1])
    rows[row] = rows[row][:col] + _highlighted(rows[row][col]) + rows[row][col + 1 :]
    heading = "" if last_action is None else f"  ({ACTION_NAMES['en'][last_action]})"
    return "\n".join([heading, *rows, ""])


def grid_text(
    desc: Grid, known: Knowledge | None, view: str = "policy", state: int | None = None
) -> str:
    """Returns the map with each cell's best actions and, if there is room, one number."""
    cells, walkable = list(desc.tobytes().decode()), per_cell(desc, lambda tile: tile.walkable)
    if known is not None:
        arrows = [_ARROW_BY_BITS[bits] for bits in best_actions(known).tolist()]
        if VIEWS[view].has_numbers and desc.shape[1] <= _WIDEST_WITH_NUMBERS:
            marks = mark(known, view, walkable, triangles=False, numbers=True)
            pairs = zip(marks.values[:, 0].tolist(), marks.untried[:, 0], strict=True)
            numbers = ["" if untried else phrases.figure(value) for value, untried in pairs]
            arrows = [f"{arrow} {number:>5}" for arrow, number in zip(arrows, numbers, strict=True)]
        cells = [
            new if live else old for new, old, live in zip(arrows, cells, walkable, strict=True)
        ]
    width = max(map(len, cells))
    cells = [cell.rjust(width) for cell in cells]
    if state is not None:
        cells[state] = _highlighted(cells[state])
    n_cols = desc.shape[1]
    return "\n".join(" ".join(cells[n : n + n_cols]) for n in range(0, len(cells), n_cols))


def overlay_text(scene: Scene) -> str:
    """Returns what the overlay's picture says, as text."""
    overlay = scene.overlay
    assert overlay is not None
    lines = [
        "    ".join(phrases.heading(overlay, scene.physics)).rstrip(),
        grid_text(scene.desc, overlay.knowledge, overlay.view, scene.state),
        phrases.caption(overlay, scene.physics),
        phrases.explanation(overlay),
    ]
    if overlay.knowledge and overlay.view == "q" and scene.state is not None:
        values = zip(ARROWS, overlay.knowledge.q[scene.state].tolist(), strict=True)
        lines.insert(
            2, f"Q({scene.state}):" + "".join(f"  {a} {phrases.figure(v)}" for a, v in values)
        )
    return "\n".join(line for line in lines if line) + "\n"
