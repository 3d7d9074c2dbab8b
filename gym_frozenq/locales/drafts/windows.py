"""Messages about files that are in use, or that are somebody else's."""

EN = {
    "file.in_use": (
        "cannot change {path} ({reason}); if another program has it open, close it there and try "
        "again{kept}"
    ),
    "file.elsewhere": (
        "{folder} holds {names}, which may not be from an earlier run. Nothing is moved, and this "
        "run goes to {other}"
    ),
    "log.elsewhere": "{path} is open in another program, so the log goes to {other}",
    "train.not_ours": (
        "{folder} holds {names}, which may not be from this run; to resume, first move that to "
        "another folder"
    ),
    "train.in_use": (
        "{path} cannot be saved for now. If another program has it open, close it there. "
        "Training goes on."
    ),
    "train.still_in_use": (
        "cannot change {path}, so the agent is saved as {spare}. If another program has the file "
        'open, close it there. To finish: frozenq train --resume --out "{out}"'
    ),
    "train.damaged_plan": None,
}
ES = {
    "file.in_use": (
        "no se puede cambiar {path} ({reason}); si otro programa lo tiene abierto, ciérralo allí "
        "y vuelve a intentarlo{kept}"
    ),
    "file.elsewhere": (
        "{folder} contiene {names}, que puede no ser de una ejecución anterior. No se mueve nada, "
        "y esta ejecución va a {other}"
    ),
    "log.elsewhere": "{path} está abierto en otro programa, así que el registro va a {other}",
    "train.not_ours": (
        "{folder} contiene {names}, que puede no ser de esta ejecución; para reanudar, muévelo "
        "antes a otra carpeta"
    ),
    "train.in_use": (
        "Por ahora no se puede guardar {path}. Si otro programa lo tiene abierto, ciérralo allí. "
        "El entrenamiento sigue."
    ),
    "train.still_in_use": (
        "no se puede cambiar {path}, así que el agente se guardó como {spare}. Si otro programa "
        "tiene el archivo abierto, ciérralo allí. Para terminar: frozenq train --resume "
        '--language es --out "{out}"'
    ),
    "train.damaged_plan": None,
}
