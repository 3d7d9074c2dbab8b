"""Messages about compiling."""

EN = {
    "train.numba_failed": (
        "Numba failed ({error}), so training runs as plain Python. That is slower, and gives the "
        "same results."
    ),
    "train.undone": (
        "The compiled code met a problem ({error}), so training goes on as plain Python from "
        "episode {episode}."
    ),
    "obstacle.changed": (
        "{kind} has its own or a patched `{name}`, which compiled code would skip; pass "
        "compiled=False"
    ),
    "obstacle.schedule": "a schedule is not one of ours, or is patched",
    "obstacle.agent_generator": "the agent's generator is not the kind that it was made with",
    "refusal.at": "at {file}, line {line}{quoted}, {cause}",
    "refusal.stale": "compiled code does not keep self.{name}; use an attribute of your own",
    "refusal.holds": (
        "self.{name} holds a {kind}, and compiled code has only numbers, NumPy arrays, methods and "
        "self.random()"
    ),
    "refusal.not_a_number": (
        "`{name}` is not a number or an array that was set in __init__, and compiled code has only "
        "those and self.random()"
    ),
    "refusal.generator": "compiled code cannot share that generator; use self.random()",
    "refusal.ufunc": "{name} rounds otherwise in compiled code; use math.{function}",
    "refusal.frozen": "compiled code would not see {name} change; reach that array through self",
    "refusal.no_source": "a parent's method is called, which needs source in a file or a cell",
    "refusal.numba": "Numba cannot compile this ({error})",
    "refusal.differs": (
        "a trial gave other numbers than Python in `{name}`. Plain loops and math functions are "
        "safe"
    ),
    "refusal.fails": "compiled code fails in a trial ({error}) where Python does not",
    "refusal.untried": (
        "this may round otherwise when compiled, and the trial never came to it. Plain loops and "
        "math functions are safe"
    ),
}
ES = {
    "train.numba_failed": (
        "Numba falló ({error}), así que el entrenamiento se ejecuta como Python normal. Es más "
        "lento, y da los mismos resultados."
    ),
    "train.undone": (
        "El código compilado encontró un problema ({error}), así que el entrenamiento sigue como "
        "Python normal desde el episodio {episode}."
    ),
    "obstacle.changed": (
        "{kind} tiene un `{name}` propio o modificado, que el código compilado se saltaría; usa "
        "compiled=False"
    ),
    "obstacle.schedule": "uno de los planes de variación no es de los nuestros, o está modificado",
    "obstacle.agent_generator": "el generador del agente no es del tipo con el que se creó",
    "refusal.at": "en {file}, línea {line}{quoted}, {cause}",
    "refusal.stale": "el código compilado no actualiza self.{name}; usa un atributo tuyo",
    "refusal.holds": (
        "self.{name} contiene un {kind}, y el código compilado solo tiene números, arrays de "
        "NumPy, métodos y self.random()"
    ),
    "refusal.not_a_number": (
        "`{name}` no es un número ni un array asignado en __init__, y el código compilado solo "
        "tiene esos y self.random()"
    ),
    "refusal.generator": "el código compilado no puede compartir ese generador; usa self.random()",
    "refusal.ufunc": "{name} redondea de otra forma en el código compilado; usa math.{function}",
    "refusal.frozen": (
        "el código compilado no vería los cambios de {name}; accede a ese array a través de self"
    ),
    "refusal.no_source": (
        "se llama a un método de la clase madre, y eso necesita código fuente en un archivo o una "
        "celda"
    ),
    "refusal.numba": "Numba no puede compilar esto ({error})",
    "refusal.differs": (
        "una prueba dio en `{name}` números distintos de los de Python. Los bucles simples y las "
        "funciones de math son seguros"
    ),
    "refusal.fails": "el código compilado falla en una prueba ({error}) donde Python no falla",
    "refusal.untried": (
        "esto podría redondear de otra forma al compilarse, y la prueba nunca llegó aquí. Los "
        "bucles simples y las funciones de math son seguros"
    ),
}
