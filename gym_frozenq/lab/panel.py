"""Answers the lab's page: events come in, and all that it shows goes out, as plain data."""

import io
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from gym_frozenq.adapters.code import is_users
from gym_frozenq.adapters.env_info import has_model
from gym_frozenq.adapters.gym_internals import first_of
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.solving import Solution, solve_model
from gym_frozenq.lab import controls
from gym_frozenq.lab.cell_facts import facts_of
from gym_frozenq.lab.editing import ICE_LETTER, EditError
from gym_frozenq.lab.frame_encoder import FrameEncoder
from gym_frozenq.lab.lab import Lab
from gym_frozenq.lab.planning_lesson import PLANNERS
from gym_frozenq.lab.scores import describe_scores
from gym_frozenq.locales import ngettext, speaking
from gym_frozenq.mdp.estimate import Estimate

_LEAST_LEARNING, _MOST_LEARNING = 0.008, 0.1  # seconds in each frame
_MOST_PRINTED = 1500  # characters


class Panel:
    """Answers each request of the page with a frame. With no page, a lab does nothing.

    Attributes:
        frame: The latest picture.
    """

    def __init__(self, lab: Lab) -> None:
        self.lab, self._encoder = lab, FrameEncoder()
        self._pointed: int | None = None
        self._brush, self._theme = "H", "light"
        self._played_at = time.monotonic()
        self._refusal = self._error = self._printed = ""
        self._cache: tuple[object, dict[object, Any]] = (None, {})
        with lab.turn(changes=False):
            self.draw()
            self._fixed = controls.fixed_parts(lab)
            self._shown = self._controls() | self._scores()

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Carries out the request's events, plays on, and returns what to show.

        The request's "frame" is the number of the frame that the page shows, if it shows one.
        """
        shown, printed = request.get("frame"), io.StringIO()
        self._theme = request.get("theme", self._theme)
        # What an agent prints belongs in its lab, and not under whichever cell ran last.
        with redirect_stdout(printed), redirect_stderr(printed), speaking(self.lab.language):
            self._guarded(self._work, request.get("events", ()))
            reply = {**self._shown, **self._running()}
        self._printed = (self._printed + printed.getvalue())[-_MOST_PRINTED:]
        reply["picture"] = self._encoder.picture(self.frame, shown)
        fixed = self._fixed if shown is None else None
        return {**reply, "frame": self._encoder.number, "fixed": fixed, "printed": self._printed}

    def _work(self, events: list[list[Any]]) -> None:
        """Each part is guarded by itself, so that a fault in one leaves the controls working."""
        with self.lab.turn(changes=False):
            for event in events:
                self._guarded(self._handle_event, *event)
            for work in (self._play, self._measure, self.draw):
                self._guarded(work)
            for describe in (self._controls, self._pointing, self._scores):
                self._guarded(lambda part: self._shown.update(part()), describe)

    def draw(self) -> None:
        """Brings `frame` up to date."""
        self.frame = self.lab.draw_frame(self._theme)
        self._place = self.lab.agent_run.overlay.board_place

    def _guarded(self, work: Callable[..., object], *arguments: Any) -> None:
        try:
            work(*arguments)
        except EditError as refusal:
            self._refusal = str(refusal)
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            self.lab.pause()
            self._error = self._error or _error_text(error)

    def _handle_event(self, name: str, *arguments: Any) -> None:
        lab = self.lab
        if name not in ("point", "move", "look"):
            self._refusal = self._error = lab.notice = ""
        actions: dict[str, Callable[..., object]] = {
            "look": lambda: None,
            "play": self._run_or_pause,
            "step": lab.step,
            "skip": lambda: lab.pace.skip(lab.agent_run.lesson),
            "again": lab.start_again,
            "restore": lab.restore_lake,
            "algorithm": lab.set_algorithm,
            "view": lab.set_view,
            "walk": lambda action: lab.walk(first_of(lab.env.action_space) + action),
            "slide": self._slide,
            "release": lambda rate: lab.set_rate(rate, lab.agent_run.paused_schedules[rate]),
            "brush": lambda letter: setattr(self, "_brush", letter),
            "point": self._point,
            "move": self._move_pointer,
            "click": lambda x, y: self._paint() if self._point(x, y) else None,
            "paint": self._paint,
        }
        actions[name](*arguments)

    def _run_or_pause(self) -> None:
        lab = self.lab
        if lab.pace.is_going(lab.agent_run.lesson):
            lab.pause()
        else:
            if lab.agent_run.lesson.is_finished:
                lab.start_again()
            lab.run()

    def _slide(self, name: str, stop: int) -> None:
        value = controls.STOPS[name][stop]
        if name == "speed":
            self.lab.set_speed(value)
        elif name == "slip":
            self.lab.set_slip(value)
        else:
            self.lab.set_rate(name, value)

    def _point(self, x: float, y: float) -> bool:
        """Points at the cell at these shares of the picture, and returns whether there is one."""
        height, width = self.frame.shape[:2]
        cell = self._place.cell_at(x * width, y * height)
        self._pointed = self._pointed if cell is None else cell
        return cell is not None

    def _move_pointer(self, down: int, right: int) -> None:
        row, column = divmod(self._pointed or 0, self._place.columns)
        row = min(max(row + down, 0), self._place.rows - 1)
        column = min(max(column + right, 0), self._place.columns - 1)
        self._pointed = row * self._place.columns + column

    def _paint(self) -> None:
        """Gives the pointed cell the brush's tile or, if it has that already, makes it ice."""
        cell = self._pointed or 0
        has_it = self.lab.editor.letter_at(cell) == self._brush
        self.lab.set_tile(cell, ICE_LETTER if has_it else self._brush)

    def _play(self) -> None:
        agent_run = self.lab.agent_run
        if not agent_run.curve.points:  # so that the curve begins before the first step
            self._measure()
        # A fifth of the time goes to learning, so that a slow page does not slow the agent too.
        seconds = min(
            max((time.monotonic() - self._played_at) / 4, _LEAST_LEARNING), _MOST_LEARNING
        )
        agent_run.curve.is_stale |= self.lab.pace.play(agent_run.lesson, seconds)
        self._played_at = time.monotonic()

    def _measure(self) -> None:
        lab = self.lab
        if has_model(lab.env):
            lab.agent_run.curve.update_if_due(lab.env_info, lab.agent_run.lesson)

    def _cached(self, key: object, work: Callable[[], Any]) -> Any:
        """Returns the result of `work`, which is kept until the env changes."""
        if self._cache[0] is not self.lab.env_info:
            self._cache = (self.lab.env_info, {})
        if key not in self._cache[1]:
            self._cache[1][key] = work()
        return self._cache[1][key]

    def _optimum(self, discount: float) -> tuple[Solution | None, Evaluation | None]:
        """Returns the exact answer for a γ, and how its policy fares."""
        env_info = self.lab.env_info

        def solve() -> tuple[Solution | None, Evaluation | None]:
            try:
                solution = solve_model(env_info.model, discount)
            except ValueError:  # this env has no exact answer
                return None, None
            context = DiagnosisContext(env_info, estimate_of(solution, env_info), discount)
            return solution, context.evaluation

        found: tuple[Solution | None, Evaluation | None] = self._cached(discount, solve)
        return found

    def _estimate(self) -> Estimate:
        """Returns what the agent knows. If it counts no visits, it gets those made in the lab."""
        agent_run = self.lab.agent_run
        estimate = estimate_of(self.lab.agent, self.lab.env_info)
        if agent_run.is_foreign and estimate.visits is None:
            return estimate._replace(visits=agent_run.overlay.count_visits())
        return estimate

    def _pointing(self) -> dict[str, Any]:
        lab, cell, estimate = self.lab, self._pointed or 0, self._estimate()
        optimum, _ = self._optimum(estimate.discount_or(None))
        state = cell if lab.env_info.layout.has_cells else lab.agent_run.state_in(cell)
        facts = facts_of(state, lab.env_info, estimate, optimum)
        is_pointing = self._pointed is not None
        return {
            "cell": {**facts._asdict(), "actions": [each._asdict() for each in facts.actions]},
            "marks": [self._box(each) for each in (cell, *facts.reaches)] if is_pointing else [],
        }

    def _box(self, cell: int) -> list[float]:
        """Returns a cell's left, top, width and height, in hundredths of the picture."""
        height, width = self.frame.shape[:2]
        (x, y), size = self._place.corner(cell), self._place.size
        return [100 * x / width, 100 * y / height, 100 * size / width, 100 * size / height]

    def _running(self) -> dict[str, Any]:
        lab, lesson = self.lab, self.lab.agent_run.lesson
        waits = [lab.pace.seconds_to_wait(lesson)]
        if has_model(lab.env) and not self._error:
            waits.append(lab.agent_run.curve.seconds_to_wait())
        notice = lab.notice
        if lesson.is_finished:
            notice = ngettext(
                "Planning has finished, after {n} round. Change the lake or γ to plan again.",
                "Planning has finished, after {n} rounds. Change the lake or γ to plan again.",
                lesson.count,
            )
        return {
            "ask_again_in": min((each for each in waits if each is not None), default=None),
            "is_running": waits[0] is not None,
            "buttons": controls.buttons(lab),
            "notice": notice,
            "refusal": self._refusal,
            "error": self._error,
        }

    def _controls(self) -> dict[str, Any]:
        lab = self.lab
        obstacle = self._cached("obstacle", lambda: lab.editor.obstacle)
        return {
            "theme": lab.theme or self._theme,
            "algorithm": lab.algorithm,
            "view": lab.view,
            "brush": self._brush,
            "sliders": controls.sliders(lab, obstacle),
            "can_walk": lab.algorithm not in PLANNERS,
            "can_restore": not obstacle and lab.editor.is_edited,
            "obstacle": obstacle,
        }

    def _scores(self) -> dict[str, Any]:
        discount = self._estimate().discount_or(None)
        return describe_scores(self.lab, self._optimum(discount)[1], discount)


def _error_text(error: BaseException) -> str:
    """Writes an error with the user's own lines, or with the last line if none is theirs."""
    calls = list(traceback.walk_tb(error.__traceback__))
    own = [each for each in calls if is_users(each[0].f_globals.get("__name__", ""))]
    lines = traceback.StackSummary.extract(iter(own[-5:] or calls[-1:])).format()
    return "".join([*lines, *traceback.format_exception_only(error)])[-_MOST_PRINTED:].rstrip()
