from concurrent.futures import ThreadPoolExecutor

import pytest

from gym_frozenq import checks
from gym_frozenq.locales import check_language, in_its_language, set_language, speaking


@pytest.fixture
def spanish_program():
    set_language("es")
    yield
    set_language("en")


def complaint():
    with pytest.raises(ValueError) as caught:
        checks.fraction("x", 2)
    return str(caught.value)


ENGLISH, SPANISH = "x must be a number from 0 to 1, not 2", "x debe ser un número entre 0 y 1, no 2"


def test_a_call_s_language_reaches_its_errors_and_ends_with_the_call():
    @in_its_language
    def public(*, language=None):
        checks.fraction("x", 2)

    with pytest.raises(ValueError, match=SPANISH):
        public(language="es")
    with pytest.raises(ValueError, match=ENGLISH):
        public()
    with pytest.raises(ValueError, match="language must be one of 'en', 'es', not 'fr'"):
        public(language="fr")


def test_an_object_keeps_its_language():
    class Keeper:
        @in_its_language
        def __init__(self, *, language=None):
            self.language = check_language(language)

        @in_its_language
        def complain(self):
            return complaint()

    spanish, english = Keeper(language="es"), Keeper()
    assert spanish.complain() == SPANISH
    with speaking("es"):
        assert english.complain() == ENGLISH


def test_the_program_s_language_reaches_every_thread_and_a_call_s_only_its_own(spanish_program):
    with speaking("en"), ThreadPoolExecutor(1) as pool:
        assert (complaint(), pool.submit(complaint).result()) == (ENGLISH, SPANISH)
