"""The lab's messages."""

EN = {
    "lab.optimal_success": (
        "The optimal policy for γ = {discount:g} gets {score}. It seeks the most discounted "
        "reward, not the most successes, and it does not know about a time limit."
    ),
    "lab.optimal_return": (
        "The optimal policy for γ = {discount:g} gets {score}. It gives later rewards less "
        "weight if γ is below 1, and it does not know about a time limit."
    ),
    "lab.not_found": "not found in your agent",
    "lab.no_attribute": (
        "The lab cannot find the setting “{setting}” in your agent. Keep it as a number in one "
        "of these attributes: {names}."
    ),
    "page.old": "before the lake changed",
    "page.ceiling": "best possible now",
}
ES = {
    "lab.optimal_success": (
        "La política óptima para γ = {discount:g} logra {score}. Busca la mayor recompensa "
        "descontada, no el mayor número de éxitos, y no sabe si hay un límite de tiempo."
    ),
    "lab.optimal_return": (
        "La política óptima para γ = {discount:g} logra {score}. Si γ es menor que 1, da menos "
        "peso a las recompensas tardías, y no sabe si hay un límite de tiempo."
    ),
    "lab.not_found": "no se encontró en tu agente",
    "lab.no_attribute": (
        "El laboratorio no encuentra el ajuste «{setting}» en tu agente. Guárdalo como un número "
        "en uno de estos atributos: {names}."
    ),
    "page.old": "antes del cambio del lago",
    "page.ceiling": "máximo posible ahora",
}
