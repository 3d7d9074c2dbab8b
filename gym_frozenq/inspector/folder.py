"""Where each file of an observed run goes."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gym_frozenq.formats.files import make_folder, reason_of, writing_to
from gym_frozenq.formats.folders import folder_beside
from gym_frozenq.formats.monitor import MonitorWriter, is_our_log
from gym_frozenq.formats.outputs import move_aside, move_into_folder, numbered
from gym_frozenq.inspector.options import LOG_NAME, Options
from gym_frozenq.locales import speaking

MOST_FOLDERS = 8  # and one more for the last learner, and one for the log of the others
REPORT, OTHER_ENVS, _TEST = "report.json", "other-envs", "test."
_EPISODE, _PICTURE = r"frozenq-(test-)?episode-\d+\.gif", r"final\.(gif|png)|learning\.gif"
_NAMES = re.compile(rf"report\.json|(test\.)?monitor\.csv|{_EPISODE}|{_PICTURE}|env-\d+|other-envs")
_writers: dict[Path, "RunFolder"] = {}  # two calls of `enrich` may name one folder


class RunFolder:
    """The first learner has the top folder, the second `env-2`, and so on.

    If the user named a log, the others go beside it, as `2.` and that name.

    Attributes:
        out: The folder of the report.
        error: Why a file could not be written, if one could not.
        last_episode: The GIF of an episode that was written last.
    """

    def __init__(self, options: Options) -> None:
        self.out, self._pictures, self._log = options.out, options.gifs or options.out, options.log
        self.has_pictures, self.has_logs = bool(self._pictures), bool(self.out or self._log)
        self.error: str | None = None
        self.last_episode: Path | None = None
        self._language = options.language
        self._shared_log: MonitorWriter | None = None
        self._own: dict[Path, Path] = {}  # for each name that was asked for, the path it got
        for folder in filter(None, (self.out, self._pictures, self._log and self._log.parent)):
            make_folder(folder)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps a full disk from stopping the script, and keeps the cause for the report."""
        with speaking(self._language):
            try:
                yield
            except OSError as error:
                self.error = self.error or reason_of(error)

    def _make_room(self) -> None:
        """Moves an earlier run away, or goes elsewhere if others' files have our names."""
        for folder in dict.fromkeys(filter(None, (self._pictures, self.out))):
            if _writers.get(folder) is self:
                continue
            make_folder(folder)
            taken = sorted(path for path in folder.iterdir() if _NAMES.fullmatch(path.name))
            reported = _reported_folders(self.out or folder)
            is_reported = reported is not None and (folder == self.out or str(folder) in reported)
            if foreign := [path for path in taken if not _is_ours(path, is_reported)]:
                beside = folder_beside(foreign)
                self.out = beside if self.out == folder else self.out
                self._pictures = beside if self._pictures == folder else self._pictures
                folder = beside
            else:
                move_into_folder(taken, folder / "run")
            _writers[folder] = self

    def _free(self, path: Path) -> Path:
        """Returns the same path for a name each time: a numbered one if the script took it."""
        make_folder(path.parent)
        free, number = path, 0
        while path not in self._own and os.path.lexists(free):
            free = numbered(path, number := number + 1)
        return self._own.setdefault(path, free)

    def report(self) -> Path | None:
        """Returns the path of the report."""
        self._make_room()  # not before there is something to write
        return self.out and self._free(self.out / REPORT)

    def picture(self, number: int, name: str) -> Path | None:
        """Returns a free path for a learner's picture. A report made again renews its own."""
        self._make_room()
        if self._pictures is None:
            return None
        path = self._free(self._pictures / _subfolder(number) / name)
        with writing_to(path):
            path.unlink(missing_ok=True)
        return path

    def log(self, number: int, env_id: str, is_test: bool) -> MonitorWriter | None:
        """Opens a learner's log, or that of its test envs. Those that have no folder share one."""
        is_shared = number > MOST_FOLDERS
        if is_shared and self._shared_log:
            return self._shared_log
        self._make_room()
        test = _TEST * (is_test and not is_shared)
        if self._log:
            prefix = f"{OTHER_ENVS}." if is_shared else f"{number}." * (number > 1)
            path = self._log.with_name(test + prefix + self._log.name)
        elif self.out:
            folder = self.out / (OTHER_ENVS if is_shared else _subfolder(number))
            path = self._free(folder / (test + LOG_NAME))
        else:
            return None
        log = MonitorWriter(path, env_id)
        if is_shared:
            self._shared_log = log
        return log

    def rename_as_test_log(self, log: MonitorWriter, env_id: str, rows: int) -> MonitorWriter:
        """Frees a log's name, when its episodes turn out to have been no training."""
        if log is self._shared_log:
            return log
        with self.writing():
            path = log.path
            log.close()
            move_aside(renamed := path.with_name(_TEST + path.name))
            return MonitorWriter(path.rename(renamed), env_id, resume_after=rows)
        return log


def _reported_folders(folder: Path) -> list[str | None] | None:
    """Returns where the report in a folder says that its pictures are. None if it is not ours."""
    with suppress(OSError, ValueError):
        match json.loads((folder / REPORT).read_bytes()):
            case {"envs": list(envs)} if all(isinstance(x, dict) and "update" in x for x in envs):
                return [each.get("folder") for each in envs]
    return None


def _is_ours(path: Path, is_reported: bool) -> bool:
    """Whether a file or a folder is from an earlier run. Only its report can say so of pictures."""
    if path.is_dir():
        inside = list(path.iterdir())
        named = (each for each in inside if _NAMES.fullmatch(each.name))
        return not inside or any(_is_ours(each, is_reported) for each in named)
    if path.name.endswith(LOG_NAME):
        return is_our_log(path)
    return is_reported or bool(re.fullmatch(_EPISODE, path.name))


def _subfolder(number: int) -> str:
    return "" if number == 1 else f"env-{number}"
