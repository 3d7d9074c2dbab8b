"""Text for any console or pipe, whatever its encoding, and also if nobody reads it any more."""

import errno
import os
from typing import TextIO

_SPELT_OUT = {"α": "alpha", "γ": "gamma", "ε": "epsilon", "λ": "lambda", "Δ": "delta", "…": "..."}
_SPELT_OUT |= dict(zip("←↓→↑−·×′", "<v>^-.x'", strict=True))
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # the second is what Windows says


def printable(text: str, stream: TextIO | None) -> str:
    """Spells out the symbols that a stream's encoding lacks. A pipe on Windows has no γ."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    lacking = {ord(x): plain for x, plain in _SPELT_OUT.items() if not x.encode(encoding, "ignore")}
    return text.translate(lacking).encode(encoding, "replace").decode(encoding)


class SafeStream:
    """Stands in front of standard output or error, so that printing does not stop the work."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        """Writes at once. After a pipe has been closed, as by `| head`, the text goes nowhere."""
        try:
            self._stream.write(printable(text, self._stream))
            self._stream.flush()
        except OSError as error:
            if error.errno not in _CLOSED_PIPE:
                raise
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123 - a device, and no path
                os.dup2(nowhere.fileno(), self._stream.fileno())  # or Python complains at exit
        return len(text)

    def flush(self) -> None:
        """Does nothing, because `write` leaves nothing waiting."""

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)
