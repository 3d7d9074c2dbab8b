"""Results in a notebook's cell, and the words of findings."""

EN = {
    "agent.summary": "<{name}, table: {states:,} x {actions}, episodes: {episodes:,}>",
    "picture.animation": "An animation",
    "picture.too_large_to_show": "{path} is too large to show here; open the file to see it.",
    "finding.none": "No problem was found.",
    "finding.none_sampled": (
        "No problem was found, but only a few checks could run, because {reason}."
    ),
    "verdict.gap": (
        "Even an optimal table can get less than the best possible, which has no discount and "
        "lets a policy count the steps left."
    ),
    "grade.scale": (
        "A value of {:.4g} is 0% of the optimum, and a value of {:.4g} is 100%. Values are "
        "discounted, so a file with 100% can have less than the best possible success, which has "
        "no discount and lets a policy count the steps left."
    ),
    "train.advice": (
        "The policy's value (its discounted return) is {:.3g}, where {:.3g} is possible. Try "
        "--agent model-based, which plans on the outcomes that it counts and learns most lakes "
        "sooner."
    ),
    "time_limit": (
        "The time limit of {limit} steps caps success at {capped:.0%}, where this lake allows "
        "{allowed:.0%} with more time"
    ),
    "rewards": (
        "With these rewards and a discount of {discount:g}, even the optimal policy reaches the "
        "goal in only {reference:.0%} of episodes, where {allowed:.0%} is possible for a policy "
        "that aims only at the goal"
    ),
    "merged_states": (
        "The agent cannot tell {cells} apart, because they give the same observation, and no one "
        "action is best in all of them. Its policy has {got}, where {best} is possible for an "
        "agent that sees the state"
    ),
    "merged_states.remedy": "give each of these states an observation of its own",
    "merged_states.harmless": (
        "The policy has {got}, where {best} is possible. The agent cannot tell {cells} apart, but "
        "a table can still be optimal here"
    ),
    "stuck.tied.remedy": "break the ties that a discount of 1 makes{loop}",
    "undiscounted": (
        "A discount of 1 has tied the safe moves: {count} actions in {cells} are all worth "
        "{value:.2f}, so a detour looks as good as the way to the goal"
    ),
    "undiscounted.likely": (
        "{count} actions in {cells} are all worth {value:.2f}, the same as what comes after them, "
        "so a detour looks as good as the way to the goal. The likely cause is a discount of 1"
    ),
    "bellman.remedy": (
        "if more training does not move it, check that the update is Q + alpha * (r + gamma * max "
        "Q' - Q), since subtracting Q twice halves each value"
    ),
    "impossible_value.remedy": (
        "keep the learning rate and the discount from 0 to 1, and add no future value after "
        "terminated"
    ),
    "unfinished": (
        "The policy has {got}, where {best} is possible. Its costliest choice is in {cells}. The "
        "likely cause is that learning is not finished"
    ),
}

ES = {
    "agent.summary": "<{name}, tabla: {states} x {actions}, episodios: {episodes}>",
    "picture.animation": "Una animación",
    "picture.too_large_to_show": "{path} es demasiado grande para verlo aquí; abre el archivo.",
    "finding.none": "No se encontró ningún problema.",
    "finding.none_sampled": (
        "No se encontró ningún problema, pero solo se pudieron hacer unas pocas comprobaciones, "
        "porque {reason}."
    ),
    "verdict.gap": (
        "Hasta una tabla óptima puede quedar por debajo del máximo posible, que no lleva "
        "descuento y permite a la política contar los pasos que quedan."
    ),
    "grade.scale": (
        "Un valor de {:.4g} es el 0% del óptimo, y un valor de {:.4g} es el 100%. Los valores "
        "llevan descuento, así que un archivo con el 100% puede quedar por debajo del éxito "
        "máximo, que no lo lleva y permite a la política contar los pasos que quedan."
    ),
    "train.advice": (
        "El valor de la política (su retorno descontado) es {:.3g}, cuando es posible {:.3g}. "
        "Prueba --agent model-based, que planifica con los resultados que cuenta y suele aprender "
        "antes."
    ),
    "time_limit": (
        "El límite de tiempo de {limit} pasos deja el éxito en un {capped:.0%} como mucho, cuando "
        "este lago permite un {allowed:.0%} con más tiempo"
    ),
    "rewards": (
        "Con estas recompensas y un descuento de {discount:g}, hasta la política óptima llega a "
        "la meta solo en el {reference:.0%} de los episodios, cuando es posible un {allowed:.0%} "
        "para una política que solo busque la meta"
    ),
    "merged_states": (
        "El agente no puede distinguir {cells}, porque dan la misma observación, y ninguna acción "
        "es la mejor en todos ellos. Su política tiene {got}, cuando es posible {best} para un "
        "agente que vea el estado"
    ),
    "merged_states.remedy": "da a cada uno de esos estados su propia observación",
    "merged_states.harmless": (
        "La política tiene {got}, cuando es posible {best}. El agente no puede distinguir "
        "{cells}, pero aquí una tabla aún puede ser óptima"
    ),
    "stuck.tied.remedy": "deshaz los empates que crea un descuento de 1{loop}",
    "undiscounted": (
        "Un descuento de 1 ha empatado los movimientos seguros: {count} acciones en {cells} valen "
        "{value:.2f}, así que un rodeo parece tan bueno como ir a la meta"
    ),
    "undiscounted.likely": (
        "{count} acciones en {cells} valen {value:.2f}, lo mismo que lo que viene después, así "
        "que un rodeo parece tan bueno como ir a la meta. La causa probable es un descuento de 1"
    ),
    "bellman.remedy": (
        "si entrenar más no lo cambia, comprueba que la actualización sea Q + alpha * (r + gamma "
        "* max Q' - Q), pues restar Q dos veces reduce cada valor a la mitad"
    ),
    "impossible_value.remedy": (
        "mantén la tasa de aprendizaje y el descuento entre 0 y 1, y no sumes valor futuro tras "
        "terminated"
    ),
    "unfinished": (
        "La política tiene {got}, cuando es posible {best}. El error que más cuesta está en "
        "{cells}. La causa probable es que el aprendizaje no ha terminado"
    ),
}
