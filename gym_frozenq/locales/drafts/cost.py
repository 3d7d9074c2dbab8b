"""Messages of progress bars and of planning's results."""

EN = {
    "progress.solving": "Solving",
    "progress.evaluating": "Evaluating",
    "progress.ceiling": "Finding the best possible",
    "values.solution": "Solution for γ = {discount:g}: each state's value and best action",
    "values.round": "Round {number} for γ = {discount:g}: values changed by up to {change:.3g}",
    "values.rounds": "{name}: take the next round with next(), or all of them with list() or for",
    "values.state": "state",
    "values.action": "action",
    "values.more": "… {shown} of {count} states. All are in .v, .q and .policy.",
    "obstacle.uneven": "a few actions in P have far more outcomes than the others",
}
ES = {
    "progress.solving": "Resolviendo",
    "progress.evaluating": "Evaluando",
    "progress.ceiling": "Buscando lo mejor posible",
    "values.solution": "Solución con γ = {discount:g}: el valor y la mejor acción de cada estado",
    "values.round": "Ronda {number} con γ = {discount:g}: los valores cambiaron hasta {change:.3g}",
    "values.rounds": "{name}: pide la siguiente ronda con next(), o todas con list() o for",
    "values.state": "estado",
    "values.action": "acción",
    "values.more": "… {shown} de {count} estados. Todos están en .v, .q y .policy.",
    "obstacle.uneven": "unas pocas acciones de P tienen muchos más resultados que las demás",
}
