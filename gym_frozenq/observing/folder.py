"""Where each file of an observed run goes."""

import re
from pathlib import Path

from gym_frozenq.formats.files import make_folder
from gym_frozenq.formats.monitor import MonitorWriter
from gym_frozenq.formats.outputs import move_into_folder

MOST_FOLDERS = 8  # and one more for the last env, and one for the log of those in between
REPORT, LOG, OTHER_ENVS = "report.json", "monitor.csv", "other-envs"
_OURS = re.compile(
    r"report\.json|monitor\.csv|final\.(gif|png)|learning\.gif|frozenq-episode-\d+\.gif"
    r"|env-\d+|other-envs"
)
_writers: dict[Path, "RunFolder"] = {}  # two calls of `enrich` may name one folder


class RunFolder:
    """The first env that was stepped has the top folder, the second `env-2`, and so on.

    Args:
        out: For the report and the logs.
        pictures: For the pictures; usually the same folder.
        log: A name for the first env's log. The others then go beside it, as `2.` and that name.
    """

    def __init__(self, out: Path | None, pictures: Path | None, log: Path | None) -> None:
        self.out, self._pictures, self._log = out, pictures, log
        self._shared_log: MonitorWriter | None = None
        for folder in filter(None, (out, pictures, log and log.parent)):
            make_folder(folder)

    def _inside(self, top: Path, subfolder: str = "") -> Path:
        for folder in filter(None, (self.out, self._pictures)):
            if _writers.get(folder) is not self:  # not before there is something to write
                _writers[folder] = self
                make_folder(folder)
                earlier = [path for path in folder.iterdir() if _OURS.fullmatch(path.name)]
                move_into_folder(earlier, folder / "run")
        make_folder(top / subfolder)
        return top / subfolder

    def report(self) -> Path | None:
        """Returns the path of the report."""
        return self.out and self._inside(self.out) / REPORT

    def picture(self, number: int, name: str) -> Path | None:
        """Returns a free path for one of an env's pictures. A report made again renews its own."""
        if self._pictures is None:
            return None
        path = self._inside(self._pictures, _subfolder(number)) / name
        path.unlink(missing_ok=True)
        return path

    def log_of(self, number: int, env_id: str) -> MonitorWriter | None:
        """Opens an env's log. The envs that have no folder share one."""
        is_shared = number > MOST_FOLDERS
        if is_shared and self._shared_log:
            return self._shared_log
        if self.out:
            self._inside(self.out)
        if self._log:
            prefix = f"{OTHER_ENVS}." if is_shared else f"{number}." * (number > 1)
            path = self._log.with_name(prefix + self._log.name)
        elif self.out:
            path = self._inside(self.out, OTHER_ENVS if is_shared else _subfolder(number)) / LOG
        else:
            return None
        log = MonitorWriter(path, env_id)
        if is_shared:
            self._shared_log = log
        return log


def _subfolder(number: int) -> str:
    return "" if number == 1 else f"env-{number}"
