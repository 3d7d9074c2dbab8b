"""The messages of stored studies."""

EN = {
    "help.sweep.checkpoints": "plot the greedy policy's figures at N moments of each run",
    "sweep.earlier": (
        "This is a new study, because {reason}. The earlier study in {folder} is now in {place}"
    ),
    "study.changed": "these have changed: {parts}",
    "study.unproved": "these cannot be shown to be the same as before: {parts}",
    "study.opaque": (
        "This study depends on {name}, which cannot be compared between calls. So no later call "
        "can reuse its runs, but read_sweep opens them"
    ),
    "study.part.versions": "the version of gym-frozenq, Gymnasium or NumPy",
    "study.part.env": "the env or its settings",
    "study.part.agent": "the agent or its settings",
    "study.part.episodes": "the number of episodes",
    "study.part.checkpoints": "the checkpoints",
    "study.part.seeds": "the seeds",
    "study.reused": "Reusing {count} of {total} runs from the same study in {folder}",
    "study.edited": "{path} has been edited, so it is kept as {place}",
    "study.foreign": (
        "{folder} holds files that are not from a sweep ({names}), so this one goes to {other}"
    ),
    "study.not_a_study": (
        "there is no study here, or its study.json is damaged; give the folder that sweep had as "
        "out"
    ),
    "study.no_runs": "no run of this study has ended; run the sweep again",
    "study.partial": (
        "Only {found} of the {total} runs in {folder} can be read. The others had not ended, or "
        "are damaged"
    ),
    "study.no_table": (
        "a study from version 0.2.0 has its settings only in this file, which is missing; put it "
        "back"
    ),
    "study.no_header": (
        "no row names the column seed and, to its right, steps; put the columns back as they were"
    ),
    "study.same_settings": (
        "two different runs have seed {seed} and the same settings; keep each setting's column to"
        " the left of seed"
    ),
    "study.ties": (
        "{path} is not in the order of its runs, and some runs have equal figures. The curves and"
        " tables of those runs may be swapped"
    ),
    "train.no_figures": (
        "training goes on without the greedy policy's figures, because they depend on {name}, "
        "which we cannot look into; to get them, call evaluate with live=True afterwards"
    ),
    "words.true": "true",
    "words.false": "false",
}
ES = {
    "help.sweep.checkpoints": (
        "dibuja las cifras de la política voraz en N momentos de cada ejecución"
    ),
    "sweep.earlier": (
        "Este es un estudio nuevo, porque {reason}. El estudio anterior de {folder} está ahora en"
        " {place}"
    ),
    "study.changed": "ha cambiado lo siguiente: {parts}",
    "study.unproved": "no se puede demostrar que lo siguiente sea igual que antes: {parts}",
    "study.opaque": (
        "Este estudio depende de {name}, que no se puede comparar entre llamadas. Ninguna llamada"
        " posterior podrá reutilizar sus ejecuciones, pero read_sweep las abre"
    ),
    "study.part.versions": "la versión de gym-frozenq, Gymnasium o NumPy",
    "study.part.env": "el entorno o sus ajustes",
    "study.part.agent": "el agente o sus ajustes",
    "study.part.episodes": "el número de episodios",
    "study.part.checkpoints": "los puntos de control",
    "study.part.seeds": "las semillas",
    "study.reused": "Se reutilizan {count} de {total} ejecuciones del mismo estudio de {folder}",
    "study.edited": "{path} se ha editado, así que se conserva como {place}",
    "study.foreign": (
        "{folder} tiene archivos que no son de un barrido ({names}), así que este va a {other}"
    ),
    "study.not_a_study": (
        "aquí no hay ningún estudio, o su study.json está dañado; indica la carpeta que sweep "
        "recibió como out"
    ),
    "study.no_runs": "ninguna ejecución de este estudio ha terminado; repite el barrido",
    "study.partial": (
        "Solo se pueden leer {found} de las {total} ejecuciones de {folder}. Las demás no habían "
        "terminado, o están dañadas"
    ),
    "study.no_table": (
        "un estudio de la versión 0.2.0 solo tiene sus ajustes en este archivo, que falta; vuelve"
        " a ponerlo"
    ),
    "study.no_header": (
        "ninguna fila nombra la columna seed y, a su derecha, steps; deja las columnas como estaban"
    ),
    "study.same_settings": (
        "dos ejecuciones distintas tienen la semilla {seed} y los mismos ajustes; deja la columna"
        " de cada ajuste a la izquierda de seed"
    ),
    "study.ties": (
        "{path} no sigue el orden de sus ejecuciones, y algunas tienen cifras iguales. Las curvas"
        " y las tablas de esas ejecuciones pueden estar intercambiadas"
    ),
    "train.no_figures": (
        "el entrenamiento sigue sin las cifras de la política voraz, porque dependen de {name}, "
        "que no podemos examinar; para obtenerlas, llama después a evaluate con live=True"
    ),
    "words.true": "verdadero",
    "words.false": "falso",
}
