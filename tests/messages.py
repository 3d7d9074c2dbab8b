"""The messages in the package's code, and their translations, as Babel reads them."""

from functools import cache

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from helpers import ROOT

PACKAGE = ROOT / "gym_frozenq"


@cache
def in_the_code(folder=""):
    """Each is a text, or a pair of a singular and a plural."""
    keywords = {"_": None, "N_": None, "ngettext": (1, 2)}
    return {each[2] for each in extract_from_dir(PACKAGE / folder, keywords=keywords)}


@cache
def catalogue(language):
    if language == "en":
        return {each: each for each in in_the_code()}
    with (PACKAGE / f"locales/{language}/LC_MESSAGES/gym_frozenq.po").open("rb") as file:
        return {each.id: each.string for each in read_po(file) if each.id and not each.fuzzy}


def forms(message):
    return [message] if isinstance(message, str) else list(message)


def texts(language, folder=""):
    return [text for each in in_the_code(folder) for text in forms(catalogue(language)[each])]
