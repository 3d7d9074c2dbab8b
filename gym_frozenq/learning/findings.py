"""What `diagnose` can find, in words."""

from dataclasses import dataclass
from typing import Any

# kind: language: (evidence, remedy)
_TEXTS = {
    "unreachable": {
        "en": ("No path leads from the start to the goal", "change some holes or walls to F"),
        "es": ("Ningún camino lleva de la salida a la meta", "cambia algún agujero o muro por F"),
    },
    "out_of_reach": {
        "en": (
            "The time limit of {limit} steps puts the goal out of reach, as it is "
            "{steps} steps away",
            "make the lake with max_episode_steps={fitting}",
        ),
        "es": (
            "El límite de tiempo de {limit} pasos deja fuera de alcance la meta, que "
            "está a {steps}",
            "crea el lago con max_episode_steps={fitting}",
        ),
    },
    "time_limit": {
        "en": (
            "The time limit of {limit} steps caps success at {capped:.0%}, where this lake allows "
            "{allowed:.0%}",
            "make the lake with max_episode_steps={fitting}",
        ),
        "es": (
            "El límite de tiempo de {limit} pasos deja el éxito en un {capped:.0%} como mucho, "
            "cuando este lago permite un {allowed:.0%}",
            "crea el lago con max_episode_steps={fitting}",
        ),
    },
    "zero_table": {
        "en": (
            "No reward was ever seen: the table is all zeros, so argmax picks action 0 and walks "
            "left forever",
            "break ties at random, start the table at the goal's reward, or explore for longer",
        ),
        "es": (
            "Nunca se vio una recompensa: la tabla es toda ceros, así que argmax elige la acción 0 "
            "y va a la izquierda para siempre",
            "desempata al azar, inicia la tabla con la recompensa de la meta o explora más tiempo",
        ),
    },
    "no_reward": {
        "en": (
            "No reward from the goal was ever seen: no step into it has learnt a value",
            "train for more episodes, with a table that starts at the goal's reward",
        ),
        "es": (
            "Nunca se vio la recompensa de la meta: ningún paso hacia ella ha aprendido un valor",
            "entrena más episodios, con una tabla que empiece con la recompensa de la meta",
        ),
    },
    "wall": {
        "en": (
            "The greedy policy pushes at a wall for ever in cell {cells}, in "
            "{share:.0%} of episodes",
            "train for longer with a discount below 1, and end your loop on truncated too",
        ),
        "es": (
            "La política voraz empuja una pared sin fin en la casilla {cells}, en el "
            "{share:.0%} de "
            "los episodios",
            "entrena más con un descuento menor que 1 y termina el bucle también con truncated",
        ),
    },
    "cycle": {
        "en": (
            "The greedy policy cycles for ever through cells {cells}, in {share:.0%} of episodes",
            "train for longer with a discount below 1, and end your loop on truncated too",
        ),
        "es": (
            "La política voraz entra en un ciclo sin fin por las casillas {cells}, en el "
            "{share:.0%} de los episodios",
            "entrena más con un descuento menor que 1 y termina el bucle también con truncated",
        ),
    },
    "undiscounted": {
        "en": (
            "γ = 1 has tied the safe moves: {count} actions in cell {cells} are all worth "
            "{value:.2f}, so a detour looks as good as the way to the goal",
            "use a discount below 1, such as 0.95",
        ),
        "es": (
            "γ = 1 ha empatado los movimientos seguros: {count} acciones de la casilla {cells} "
            "valen {value:.2f}, así que un rodeo parece tan bueno como ir a la meta",
            "usa un descuento menor que 1, como 0.95",
        ),
    },
    "bellman": {
        "en": (
            "These values cannot come from the Bellman equation: the step into the goal from cell "
            "{cells} is worth {value:.2f}, where the equation gives {right:.2f}",
            "if more training does not move it, check that the update is Q + α(r + γ max Q' − Q), "
            "since subtracting Q twice halves each value",
        ),
        "es": (
            "Estos valores no pueden salir de la ecuación de Bellman: el paso a la meta desde la "
            "casilla {cells} vale {value:.2f}, y la ecuación da {right:.2f}",
            "si entrenar más no lo cambia, comprueba que la actualización sea "
            "Q + α(r + γ max Q' − Q), pues restar Q dos veces reduce cada valor a la mitad",
        ),
    },
    "impossible_value": {
        "en": (
            "These values cannot come from the Bellman equation: cell {cells} holds {value:.3g}, "
            "which no episode on this lake can earn",
            "keep α and γ from 0 to 1, and add no future value after terminated",
        ),
        "es": (
            "Estos valores no pueden salir de la ecuación de Bellman: la casilla {cells} vale "
            "{value:.3g}, algo que ningún episodio de este lago puede ganar",
            "mantén α y γ entre 0 y 1, y no sumes valor futuro tras terminated",
        ),
    },
    "rewards": {
        "en": (
            "With these rewards and γ = {discount:g}, even the optimal policy reaches the goal in "
            "only {reference:.0%} of episodes, where {allowed:.0%} is possible",
            "make the goal pay more, or falling in cost more than walking on, or "
            "raise the discount",
        ),
        "es": (
            "Con estas recompensas y γ = {discount:g}, hasta la política óptima llega a la meta "
            "solo en el {reference:.0%} de los episodios, cuando es posible un {allowed:.0%}",
            "sube el premio de la meta o el descuento, o haz que caer cueste más que seguir",
        ),
    },
    "unfinished": {
        "en": (
            "Learning is not finished: the policy reaches the goal in {success:.0%} "
            "of episodes and "
            "the optimal one in {reference:.0%}, with the costliest choice in cell {cells}",
            "train for more episodes, with a learning rate that falls and a discount near 0.99",
        ),
        "es": (
            "El aprendizaje no ha terminado: la política llega a la meta en el "
            "{success:.0%} de los "
            "episodios y la óptima en el {reference:.0%}, y lo más costoso se elige en la casilla "
            "{cells}",
            "entrena más episodios, con una tasa de aprendizaje que baje y un descuento de 0.99",
        ),
    },
}
_PLACE = {"en": "{} (row {}, column {})", "es": "{} (fila {}, columna {})"}
_MOST_CELLS_NAMED = 8


@dataclass(frozen=True)
class Finding:
    """One reason why an agent does badly. Its `str()` is a sentence.

    Attributes:
        kind: A fixed name, for programs.
        evidence: What was found, with its figures.
        remedy: What to do about it.
        cells: The states concerned.
    """

    kind: str
    evidence: str
    remedy: str
    cells: tuple[int, ...] = ()

    def __str__(self) -> str:
        return f"{self.evidence}; {self.remedy}."

    def __repr__(self) -> str:
        return f"<{self}>"


def word(kind: str, language: str, cells: tuple[int, ...], n_cols: int, **figures: Any) -> Finding:
    """Puts a finding into words. Rows and columns count from 1, and states from 0."""
    named = [
        _PLACE[language].format(cell, cell // n_cols + 1, cell % n_cols + 1)
        for cell in cells[:_MOST_CELLS_NAMED]
    ]
    listed = ", ".join(named + ["…"] * (len(cells) > _MOST_CELLS_NAMED))
    evidence, remedy = (text.format(cells=listed, **figures) for text in _TEXTS[kind][language])
    return Finding(kind, evidence, remedy, cells)
