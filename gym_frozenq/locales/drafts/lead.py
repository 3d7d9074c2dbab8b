"""Messages about reading users' code."""

EN = {
    "opaque.needed": (
        "the result depends on {name}, which we cannot look into without running it; pass "
        "live=True to evaluate or diagnose to play episodes on the env itself, side effects and all"
    ),
    "doubt.opaque": "a result depends on {}, which we cannot look into",
    "doubt.live": "live=True was given",
    "doubt.no_starts": "{} chooses the start with draws that we cannot follow",
    "doubt.large": "the env has too many transitions to step {} through each of them",
}
ES = {
    "opaque.needed": (
        "el resultado depende de {name}, que no podemos examinar sin ejecutarlo; pasa live=True a "
        "evaluate o a diagnose para jugar episodios en el propio entorno, con todos sus efectos"
    ),
    "doubt.opaque": "un resultado depende de {}, que no podemos examinar",
    "doubt.live": "se indicó live=True",
    "doubt.no_starts": "{} elige el inicio con sorteos que no podemos seguir",
    "doubt.large": "el entorno tiene demasiadas transiciones para probar {} en cada una",
}
