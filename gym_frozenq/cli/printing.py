"""Prints results, help and usage errors, in the user's language."""

import argparse
import re
from typing import Any, NoReturn

from gym_frozenq.locales import CATALOGUES, message


def print_paragraphs(*parts: object) -> None:
    """Prints the parts that are not empty, with an empty line between them."""
    print("\n\n".join(str(part) for part in parts if part))


class _Formatter(argparse.HelpFormatter):
    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None = None) -> None:
        super().add_usage(
            usage, actions, groups, message("help.usage") if prefix is None else prefix
        )


class Parser(argparse.ArgumentParser):
    """A parser whose own words are in the current language, and whose errors are one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(add_help=False, formatter_class=_Formatter, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e-2 is not a flag

    def error(self, complaint: str) -> NoReturn:  # noqa: D102
        told = message("help.see", _translated(complaint), self.prog)
        self.exit(2, f"frozenq: {message('command.error')}: {told}\n")


def _translated(complaint: str) -> str:
    """Recognises an error of argparse by its English text, and says it in the current language."""
    for key, english in CATALOGUES["en"].items():
        if key.startswith("argparse."):
            pattern = "(.*?)".join(map(re.escape, english.split("{}")))
            if found := re.fullmatch(pattern, complaint, re.DOTALL):
                return message(key, *map(_translated, found.groups()))
    return complaint
