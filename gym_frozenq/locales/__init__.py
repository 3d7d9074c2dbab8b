"""The words that users read: one catalogue for each language, all with the same keys."""

from gym_frozenq import checks
from gym_frozenq.locales import en, es, lesson_text

CATALOGUES = {"en": en.TEXT | lesson_text.EN, "es": es.TEXT | lesson_text.ES}
LANGUAGES = tuple(CATALOGUES)


def check_language(language: str) -> str:
    """Returns the language, if there is a catalogue for it."""
    return checks.one_of("language", language, LANGUAGES)


def say(key: str, language: str, /, *parts: object, **figures: object) -> str:
    """Returns a catalogue's text with its blanks filled in.

    >>> say("step.chose", "es", "←")
    'Eligió ←'
    """
    catalogue = CATALOGUES.get(language) or CATALOGUES[check_language(language)]
    return catalogue[key].format(*parts, **figures)


def translations(key: str) -> dict[str, str]:
    """Returns one text in every language."""
    return {language: catalogue[key] for language, catalogue in CATALOGUES.items()}
