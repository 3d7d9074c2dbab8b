"""Messages of progress bars and of planning's results."""

EN = {
    "progress.solving": "Solving",
    "progress.evaluating": "Evaluating",
    "progress.ceiling": "Finding the best possible",
}
ES = {
    "progress.solving": "Resolviendo",
    "progress.evaluating": "Evaluando",
    "progress.ceiling": "Buscando lo mejor posible",
}
