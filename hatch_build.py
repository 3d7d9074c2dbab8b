"""Compiles each language's messages when the package is built, or installed as editable."""

from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileMessages(BuildHookInterface):
    """Writes a `.mo` file beside each `.po` file."""

    def initialize(self, version: str, build_data: dict) -> None:
        """Runs before the wheel's files are collected."""
        for path in Path(self.root, "gym_frozenq/locales").rglob("*.po"):
            try:  # before the .mo is opened, so that a fault leaves the last good one
                with path.open("rb") as source:
                    catalogue = read_po(source, abort_invalid=True)
            except PoFileError as error:
                raise ValueError(f"line {error.lineno + 1} of {path} cannot be read") from None
            with path.with_suffix(".mo").open("wb") as target:
                write_mo(target, catalogue)
