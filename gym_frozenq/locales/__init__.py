"""The language of the messages. They stand in the code in English, and gettext translates them.

The current language is English, until `set_language` changes it for the whole program. Inside
`with speaking(language):` it is that language, in this thread alone.

- Write a message where it is used, with named fields: `_("{path} has no goal", path=path)`.
  Use `ngettext` where a number decides the words.
- Mark a text that is stored, as in a table, with `N_`. Pass it through `_` when it is used.
- A public function takes `language: str | None = None`, where None means the current language.
  Decorate it with `@in_its_language`, and every error below it is in that language too.
- An object that keeps a language stores `self.language = check_language(language)`. On
  its methods, `@in_its_language` uses `self.language`.
- A generator runs after its call has returned, so the decorator does not reach its body. Pass it
  `check_language(language)`. Do the same for a thread or a process that you start.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from gettext import NullTranslations, translation
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

DOMAIN, _FOLDER = "gym_frozenq", Path(__file__).parent
LANGUAGES = ("en", *sorted(x.parents[1].name for x in _FOLDER.glob(f"*/LC_MESSAGES/{DOMAIN}.mo")))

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
        raise ValueError(
            _(
                "{name} must be one of {listed}, not {value}",
                name="language",
                listed=listed,
                value=repr(language),
            )
        )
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
    place = names.index("language") if "language" in names else sys.maxsize

    @functools.wraps(function)
    def translated(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        # vars() and not getattr(), which a wrapper may pass on to an env that it has not got yet.
        kept = vars(arguments[0]).get("language") if is_method else None
        given: Any = arguments[place] if place < len(arguments) else keywords.get("language", kept)
        token = _call_language.set(check_language(given))  # `speaking` is too slow for each frame
        try:
            return function(*arguments, **keywords)
        finally:
            _call_language.reset(token)

    return translated


class Message(str):
    """One of our messages. Its type tells our errors from those of other libraries."""


@functools.cache
def _catalogue(language: str) -> NullTranslations:
    return translation(DOMAIN, _FOLDER, [language], fallback=True)


def gettext(text: str) -> str:
    """Returns a text in the current language, or as it is if it is a user's own."""
    return text and _catalogue(current_language()).gettext(text)


def _(text: str, /, **fields: object) -> str:
    """Returns a message in the current language, with its fields filled in."""
    return Message(gettext(text).format(**fields))


def ngettext(singular: str, plural: str, n: int, /, **fields: object) -> str:
    """Does what `_` does for a message whose words depend on its field `n`.

    >>> ngettext("{n} run", "{n} runs", 1)
    '1 run'
    """
    text = _catalogue(current_language()).ngettext(singular, plural, int(n))
    return Message(text.format(n=n, **fields))


def N_(text: str) -> str:
    """Marks a text for the translators, and leaves it in English for now."""
    return text


def translations(text: str) -> dict[str, str]:
    """Returns one text in every language."""
    return {language: _catalogue(language).gettext(text) for language in LANGUAGES}


def words(text: str) -> set[str]:
    """Returns the words of every language that mean one thing in a user's file."""
    return {word for each in translations(text).values() for word in each.split()}
