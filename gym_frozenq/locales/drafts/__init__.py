"""Messages that are being rewritten, one module for each subject. None removes a key."""

from importlib import import_module
from pkgutil import iter_modules


def over(catalogue: dict[str, str], name: str) -> dict[str, str]:
    """Returns a catalogue with the drafts' changes."""
    for module in iter_modules(__path__):
        catalogue = catalogue | getattr(import_module(f"{__name__}.{module.name}"), name)
    return {key: text for key, text in catalogue.items() if text is not None}
