"""Takes the shots of an observed env: for its film, and for its own `render`."""

from typing import TYPE_CHECKING, Any

from gym_frozenq.inspector.film import Shot

if TYPE_CHECKING:
    from gym_frozenq.inspector.table_tracker import TableTracker


class Camera:
    """Decides when a frame is due, and notes all that it is to show."""

    def __init__(self, tracker: "TableTracker") -> None:
        self._tracker = tracker
        self._last: Any = None
        self._owes_frame = False

    def reset(self) -> None:
        """Takes note of a new episode."""
        self._last = None
        self._show_if_owed()

    def step(self, origin: int, action: int, result: Any, outcome: str | None) -> None:
        """Takes note of a step. `outcome` is given if it is an episode's last."""
        tracker, film = self._tracker, self._tracker.film
        self._last = origin, action, result
        film.count_visit(origin, action)
        if film.is_rolling:
            if tracker.options.q is not None or not film.has_shots:
                tracker.look()  # a function may return another table each time
            shot = self._shot()
            if not film.has_shots:
                film.add(shot._replace(state=origin, last=None, steps=0, total=0.0))
            film.add(shot)
            if outcome:
                film.cut(None)
        self._show_if_owed()

    def film_the_start(self) -> None:
        """Films the only frame of an env that was reset and never stepped."""
        watch = self._tracker.watch
        if not watch.steps and watch.state is not None:
            self._tracker.film.keep([self._shot()])

    def show_later(self) -> None:
        """Puts off a frame that the env wants to show from inside its `step` or `reset`."""
        self._owes_frame = self._tracker.watch.is_attentive = True

    def render(self) -> tuple[bool, Any]:
        """Draws the overlay. Returns whether it could, and what `render` is to return."""
        tracker = self._tracker
        try:
            if getattr(tracker.base, "s", None) is None:
                return False, None
            tracker.look()
            return True, tracker.film.render(self._shot())
        except Exception as error:
            tracker.watch.fail(error)
            return False, None

    def _show_if_owed(self) -> None:
        if self._owes_frame:
            self._owes_frame = False
            self.render()

    def _shot(self) -> Shot:
        tracker, watch = self._tracker, self._tracker.watch
        state = getattr(tracker.base, "s", watch.state)
        figures = watch.episodes - bool(watch.length), watch.length, float(watch.total)
        return Shot(tracker.snapshot(), tracker.finder_name(), state, self._last, *figures)
