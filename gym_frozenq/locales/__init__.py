"""The words that users read: one catalogue for each language, all with the same keys.

The current language is English, until `set_language` changes it for the whole program. Inside
`with speaking(language):` it is that language, in this thread alone.

- Raise errors as `raise ValueError(message("key", ...))`, which uses the current language.
- A public function takes `language: str | None = None`, where None means the current language.
  Decorate it with `@in_its_language`, and every error below it is in that language too.
- An object that keeps a language stores `self.language = check_language(language)`, and passes
  it to `say`. On its methods, `@in_its_language` uses `self.language`.
- A generator runs after its call has returned, so the decorator does not reach its body. Pass it
  `check_language(language)`. Do the same for a thread or a process that you start.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from gym_frozenq.locales import en, es

CATALOGUES = {"en": en.TEXT, "es": es.TEXT}
LANGUAGES = tuple(CATALOGUES)

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_program_language = "en"
_call_language: ContextVar[str | None] = ContextVar("language", default=None)


def set_language(language: str) -> None:
    """Chooses the language of errors, warnings, findings and pictures for the whole program.

    It becomes the default of every `language=`. An overlay or a lab that exists already keeps
    the language that it has.

    Args:
        language: "en" for English, or "es" for Spanish.
    """
    global _program_language
    _program_language = check_language(language)


def current_language() -> str:
    """Returns the language of the call that is running, or else that of the program."""
    return _call_language.get() or _program_language


def check_language(language: str | None) -> str:
    """Returns the language, if there is a catalogue for it. None gives the current language."""
    if language is None:
        return current_language()
    if language not in LANGUAGES:
        listed = ", ".join(map(repr, LANGUAGES))
        raise ValueError(message("check.one_of", "language", listed, repr(language)))
    return language


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """Makes a language the current one inside a `with` block. None changes nothing."""
    token = _call_language.set(check_language(language))
    try:
        yield
    finally:
        _call_language.reset(token)


def in_its_language(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Makes a function run in the language of its `language=`, or a method in `self.language`.

    This adds a frame to the stack, so a warning inside needs a `stacklevel` that is one higher.
    """
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    is_method = names[:1] == ("self",)

    @functools.wraps(function)
    def translated(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        # vars() and not getattr(), which a wrapper may pass on to an env that it has not got yet.
        kept = vars(arguments[0]).get("language") if is_method else None
        given: dict[str, Any] = dict(zip(names, arguments, strict=False), **keywords)
        with speaking(given.get("language", kept)):
            return function(*arguments, **keywords)

    return translated


class Message(str):
    """Text from a catalogue. Its type tells our errors from those of other libraries."""


def message(key: str, /, *parts: object, **figures: object) -> str:
    """Returns a catalogue's text in the current language, with its blanks filled in."""
    return Message(CATALOGUES[current_language()][key].format(*parts, **figures))


def text_or(key: str, fallback: str) -> str:
    """Returns a text in the current language, or `fallback` for a thing that a user has added."""
    return CATALOGUES[current_language()].get(key, fallback)


def words(key: str) -> set[str]:
    """Returns the words of every language that mean one thing in a user's file."""
    return {word for text in translations(key).values() for word in text.split()}


def translations(key: str) -> dict[str, str]:
    """Returns one text in every language."""
    return {language: catalogue[key] for language, catalogue in CATALOGUES.items()}


def N_(key: str) -> str:
    """Marks a text that is translated later."""
    return key
