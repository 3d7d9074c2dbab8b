"""The text in Spanish."""

TEXT = {
    # Actions
    "action.left": "Izquierda",
    "action.down": "Abajo",
    "action.right": "Derecha",
    "action.up": "Arriba",
    "action.west": "Oeste",
    "action.south": "Sur",
    "action.east": "Este",
    "action.north": "Norte",
    "action.pickup": "Recoger",
    "action.dropoff": "Dejar",
    # The overlay
    "overlay.episode": "Episodio {}",
    "overlay.step": "paso {}",
    "overlay.return": "retorno {}",
    "overlay.wind": "viento {} {:.0%}",
    "overlay.untried": "sin probar",
    "overlay.no_table": "Aún no hay tabla Q",
    "overlay.greedy": "Política voraz",
    "overlay.policy": "La política",
    "overlay.waiting": "pasajero {} → {}",
    "overlay.riding": "pasajero a bordo → {}",
    "step.chose": "Eligió {}",
    "step.moved": "fue {}",
    "step.slipped": "resbaló {}",
    "step.blown": "el viento lo llevó {}",
    "step.stayed": "no se movió",
    "step.jumped": "acabó en el estado {}",
    "step.sent_back": "cayó y volvió a la salida",
    "step.goal": "llegó a la meta",
    "step.hole": "cayó al agua",
    "step.timeout": "sin tiempo",
    "step.terminated": "el episodio terminó",
    "view.q": "Lo que vale cada acción",
    "view.value": "Lo que vale cada casilla",
    "view.policy": "La mejor acción en cada casilla",
    "view.visits": "Veces que se probó cada acción",
    "view.error": "Distancia de Q a la solución exacta",
    "view.values": "Valores V; las flechas miran un paso",
    "view.values_error": "Distancia de V a la solución exacta",
    "view.actions": "Una política: la acción de cada casilla",
    "view.chances": "Una política: probabilidad de cada acción",
    "view.policy_error": "Lo que pierde la acción de la política",
    "update.waiting": "Aún no se actualiza: el retorno G espera sus recompensas",
    "update.planned": "tras 1 paso real y {} imaginados",
    "update.counted": "con p de {} intentos",
    "picture.too_large": (
        "{} casillas de {} píxeles superan el límite de {} píxeles por lado y {} por casilla; usa "
        "un cell_size menor o un mapa más corto"
    ),
    "overlay.round": "ronda {}",
    "overlay.episodes": "tras {} episodios",
    "overlay.frame": "n.º {}",
    "picture.bad_scale": "scale debe ser un par de números, primero el menor, como (0, 1), y no {}",
    "picture.many_panels": "{} paneles superan el límite de {}; dibújalos en varias imágenes",
    "picture.long_series": "esta serie no ha terminado tras {} elementos; haz que termine antes",
    "picture.many_frames": (
        "esta serie necesita más de los {} fotogramas permitidos en este mapa; acórtala o salta "
        "algunos con every=10"
    ),
    "picture.empty_series": (
        "la serie está vacía; un iterador solo se puede leer una vez, así que créalo de nuevo o "
        "conviértelo en una lista"
    ),
    "picture.is_series": (
        "esto es una serie, y un gráfico muestra una sola tabla; pasa su último elemento, como en "
        "list(rounds)[-1], o pon una etiqueta a cada elemento en un dict, o usa animate"
    ),
    "picture.no_visits": "una tabla sola no conoce sus visitas; pasa el agente",
    "picture.human_rendering": (
        "la superposición abre su propia ventana; quita HumanRendering y crea el lago con "
        'render_mode="human"'
    ),
    "picture.reset_needed": "No se puede llamar a env.render() antes de llamar a env.reset()",
    # The window
    "window.watch": "Espacio pausa    N un paso    + rápido    − lento    S salta 100 episodios",
    "window.play": "← ↓ → ↑ camina    R reinicia",
    "window.common": "V vista    Q salir",
    "window.paused": "en pausa",
    "window.speed": "{} pasos por segundo",
    "window.over": "pulsa una flecha para otro episodio",
    "window.others": "otras acciones: {}",
    # Plots
    "plot.episode": "Episodio",
    "plot.return": "Retorno",
    "plot.success": "Éxito",
    "plot.length": "Pasos",
    "plot.state": "Estado",
    "plot.each": "cada episodio",
    "plot.mean": "media de {}",
    "plot.best": "máximo posible",
    "plot.random": "Aleatorio",
    "plot.trained": "Entrenado",
    "plot.goal": "Meta",
    "plot.hole": "Agujero",
    "plot.timeout": "Sin tiempo",
    "plot.mean_return": "Retorno medio",
    "plot.sampled": "Muestreado, no exacto",
    "plot.band": "Media, con su banda de confianza del 95%",
    "plot.q": "Valores Q",
    "plot.values": "Valores V",
    "plot.policy": "Una política: probabilidad de cada acción",
    "plot.value": "Valor",
    "plot.distance": "Distancia al óptimo",
    "plot.round": "Ronda",
    "plot.change": "Mayor cambio",
    "plot.actions_changed": "Acciones cambiadas",
    "plot.exact_band": "La política voraz, exacta: media, con su banda del 95%",
    "plot.final": "Al final del entrenamiento: media, con su intervalo del 95%",
    "plot.untold": (
        'estos episodios no dicen cuáles fueron un éxito; usa measure="return" o haz que el '
        'entorno ponga info["is_success"]'
    ),
    "plot.early": "Episodio (los primeros quedan fuera de la escala)",
    "plot.no_episodes": "no hay episodios que dibujar; entrena primero",
    "plot.no_checkpoints": (
        "estas ejecuciones no tienen puntos de control; pasa checkpoints= a train o a sweep"
    ),
    "plot.uneven_checkpoints": (
        "estas ejecuciones tienen sus puntos de control en episodios distintos; dibújalas por "
        "separado"
    ),
    "plot.no_evaluation": "ninguna ejecución de este barrido tiene una evaluación que dibujar",
    "plot.no_rounds": (
        "no hay rondas; un iterador solo se puede leer una vez, así que conviértelo en una lista"
    ),
    "plot.exact_is_bool": 'exact es True o False; escribe measure="{}", exact=True',
    # Evaluations
    "figure.success": "Éxito",
    "figure.best_success": "Máximo posible",
    "figure.hole": "Agujero",
    "figure.timeout": "Sin tiempo",
    "figure.mean_return": "Retorno medio",
    "figure.best_return": "Mejor retorno",
    "figure.mean_length": "Pasos de media",
    "figure.random": "Agente al azar",
    "verdict.lake": "Esta política es tan buena como permite este lago",
    "verdict.env": "Esta política es tan buena como permite este entorno",
    "verdict.no_failure": "un {:.0%} no es un fracaso",
    "verdict.hopeless": (
        "Ninguna política puede llegar aquí a la meta, así que el éxito no dice nada de esta."
    ),
    "verdict.low_ceiling": (
        "Ni la mejor política llega aquí casi nunca a la meta (en el {} de los episodios), así "
        "que el éxito dice poco de esta."
    ),
    "verdict.no_success": "Este entorno no dice qué es un éxito, así que juzga por el retorno.",
    "verdict.sampled": (
        "Estas cifras son una muestra de {episodes:,} episodios y no son exactas, porque {cause}. "
        "Cada ± es el error de muestreo, con un 95% de confianza."
    ),
    # Why an answer cannot be exact
    "doubt.draws": "{} sortea números por su cuenta",
    "doubt.memory": (
        "lo que devuelve {} depende de algo más que el estado, la acción y el resultado, como "
        "ocurre si recuerda pasos anteriores"
    ),
    "doubt.starts": "{} elige la salida por su cuenta",
    "doubt.no_starts": "{} empieza al azar y no tiene un initial_state_distrib que diga cómo",
    "doubt.fickle": "el pasajero indeciso de {} cambia de destino fuera de P",
    "doubt.broken": "falló el recorrido de cada transición en {}",
    "doubt.large": "el entorno es demasiado grande para recorrer cada transición de {}",
    "doubt.random_policy": "{} elige al azar",
    # Observed scripts: the report, the old gym, and the check of the update
    "run.title": "Informe de frozenq",
    "run.observing": "frozenq observa los entornos nuevos; ha visto {}",
    "run.env": "Entorno {}: {}. Episodios: {:,}.",
    "run.local": "{} en {}()",
    "run.given": "el q que has pasado",
    "run.shown": "Se muestra {}",
    "run.picture": "Lo aprendido",
    "run.found": "Encontrado: {}",
    "run.success": "Su política tiene un éxito del {:.1%}, y el mejor posible es del {:.1%}.",
    "run.success_alone": "Su política tiene un éxito del {:.1%}.",
    "run.return": "Su retorno medio es {:.4g}, y el mejor posible es {:.4g}.",
    "run.return_alone": "Su retorno medio es {:.4g}.",
    "run.sampled": "Es una estimación por muestreo y no es exacta, porque {}.",
    "run.nothing": (
        "No se encontró ninguna tabla Q, ni valores, ni política, ni red. Si el script tiene una, "
        "indica su nombre con --q NOMBRE, o con q= en enrich."
    ),
    "run.no_such_name": (
        "Ninguna variable llamada {} contenía nada cuando miramos. Revisa el nombre, u omítelo "
        "para que busquemos."
    ),
    "run.nothing_given": (
        "El q que has pasado nunca dio una tabla. Revísalo, u omítelo para que busquemos."
    ),
    "run.no_steps": "Se creó un entorno, pero no se dio ningún paso en él.",
    "run.no_env": (
        "No se creó ningún lago, así que no hay nada que mostrar. Observamos FrozenLake, Taxi y "
        "CliffWalking de Gymnasium, en el proceso principal. Crea uno con gymnasium.make(...), y "
        "después de llamar a enrich si lo usas."
    ),
    "run.no_model": (
        "el entorno no enumera sus transiciones en P; dale un P[estado][acción] para poder "
        "evaluarlo"
    ),
    "run.problem": "No se pudo usar del todo lo aprendido: {}",
    "run.failure": "Tuvimos que dejar de mirar este entorno, y el script siguió. La causa fue {}",
    "run.retired": (
        "El script creó demasiados entornos para evaluar este. Para evaluarlo, crea cada entorno "
        "una vez y reinícialo."
    ),
    "run.more": "Hay {} entornos más en report.json.",
    "run.files": "Los archivos están en {}",
    "run.write_error": "Faltan algunos archivos: {}",
    "old.notice": (
        "El antiguo gym no está instalado, así que este script recibe Gymnasium en su lugar. Para "
        "que sea permanente, escribe: import gymnasium as gym"
    ),
    "old.replace": "La línea {line} de {file} está escrita para el antiguo gym. Sustituye",
    "old.with": "por",
    "update.is": "Tu actualización es {} con {} y γ = {}.",
    "update.nearly": "Tu actualización sería {} con {} y γ = {}, pero tiene un fallo.",
    "update.constant": "α = {}",
    "update.falling": "un α que baja de cerca de {} a {}",
    "update.by_visits": "un α que baja con las visitas de cada entrada, de cerca de {} a {},",
    "update.always_greedy": (
        "Cada acción siguiente que vimos era la mejor, así que SARSA daría los mismos números."
    ),
    "update.step_reward": "Tu código suma {} a la recompensa de cada paso normal.",
    "update.bump_reward": "Tu código suma {} a la recompensa de un paso que no cambia de casilla.",
    "update.hole_reward": "Tu código suma {} a la recompensa por caer en un agujero.",
    "update.goal_reward": "Tu código suma {} a la recompensa por llegar a la meta.",
    "update.yours": "  La tuya:     {}",
    "update.right": "  La correcta: {}",
    "update.unknown": "No podemos saber qué actualización es, porque {}.",
    "update.unchanged": "La tabla no cambió aquí, así que no hay actualización que comprobar.",
    "update.unread": "nunca vimos cambiar la tabla de un solo paso al siguiente",
    "update.thin": "la tabla cambió demasiado poco para estar seguros",
    "update.bulk": (
        "varias entradas cambian en un solo paso, como ocurre con trazas, planificación o entornos "
        "vectoriales"
    ),
    "update.at_ends": (
        "varias entradas cambian al acabar un episodio, como ocurre en los métodos de Monte Carlo"
    ),
    "update.elsewhere": (
        "cambian entradas distintas de la del último paso, como en los métodos de n pasos, o "
        "cuando otro entorno entrena la tabla"
    ),
    "update.no_fit": (
        "no encaja con ninguna de las reglas que conocemos. Eso no significa que esté mal"
    ),
    "fault.subtracted_twice": (
        "Q[s, a] se resta dos veces, así que los valores se quedan en la mitad de lo que deberían,"
        " o menos."
    ),
    "fault.discount_bracket": (
        "γ está en el paréntesis equivocado. También multiplica a Q[s, a], así que no se descuenta"
        " nada."
    ),
    "fault.discounted_reward": (
        "γ está en el paréntesis equivocado. También multiplica a la recompensa, y solo debería "
        "multiplicar al futuro."
    ),
    "fault.not_subtracted": "Q[s, a] no se resta nunca, así que los valores crecen sin fin.",
    "fault.whole_table_max": (
        "El máximo se toma de toda la tabla, y no de la fila del estado siguiente."
    ),
    "fault.current_row_max": (
        "El máximo se toma de la fila del estado actual, y no de la del estado siguiente."
    ),
    "fault.argmax": (
        "El futuro es argmax, que es el número de la mejor acción. Debería ser max, que es el "
        "valor de esa acción."
    ),
    "fault.next_state_updated": (
        "Se actualiza la entrada del estado siguiente. Actualiza el estado del que saliste, y solo"
        " después pasa al siguiente."
    ),
    "fault.state_not_advanced": (
        "El estado no avanza nunca, así que cada actualización va a la fila de la salida. Asígnale"
        " el estado siguiente tras cada actualización."
    ),
    "fault.integer_table": (
        "La tabla guarda enteros, así que cada actualización se recorta a un número entero, y una "
        "pequeña se pierde."
    ),
    "fault.future_after_end": (
        "Se cuenta un futuro después de que el episodio termina. Las filas de esos estados no "
        "valen 0, así que los agujeros y la meta reciben un valor que nunca ganan."
    ),
    "fault.future_dropped_at_timeout": (
        "El futuro se descarta cuando se acaba el tiempo, aunque ese estado vale lo mismo que "
        "siempre. Descártalo solo con terminated, y no con truncated."
    ),
    # Findings: the evidence, and then the remedy
    "finding.state": "el estado {}",
    "finding.states": "los estados {}",
    "unreachable": "Ningún camino lleva de la salida a la meta",
    "unreachable.remedy": "cambia algún agujero o muro por F",
    "out_of_reach": (
        "El límite de tiempo de {limit} pasos deja fuera de alcance la meta, que está a {steps}"
    ),
    "out_of_reach.remedy": "crea el entorno con max_episode_steps={fitting}",
    "time_limit": (
        "El límite de tiempo de {limit} pasos deja el éxito en un {capped:.0%} como mucho, cuando "
        "este lago permite un {allowed:.0%}"
    ),
    "time_limit.remedy": "crea el entorno con max_episode_steps={fitting}",
    "low_ceiling": (
        "Ni la mejor política llega aquí casi nunca a la meta (en el {ceiling} de los episodios), "
        "así que no hay casi nada de lo que aprender"
    ),
    "low_ceiling.remedy": "usa un mapa con menos agujeros o un hielo que resbale menos",
    "rewards": (
        "Con estas recompensas y γ = {discount:g}, hasta la política óptima llega a la meta solo "
        "en el {reference:.0%} de los episodios, cuando es posible un {allowed:.0%}"
    ),
    "rewards.remedy": (
        "sube el premio de la meta o el descuento, o haz que caer cueste más que seguir"
    ),
    "integer_table": (
        "La tabla guarda enteros (dtype {dtype}), así que cada actualización se recorta a un "
        "número entero y una pequeña se pierde"
    ),
    "integer_table.remedy": (
        "créala con decimales, por ejemplo np.zeros((n_states, n_actions)), y entrena otra vez"
    ),
    "zero_table": (
        "La tabla es toda ceros, así que argmax elige la acción 0{walk}. Nunca se vio una "
        "recompensa, o la actualización nunca la escribió en esta tabla"
    ),
    "zero_table.walk": " y va siempre hacia el mismo lado ({})",
    "zero_table.remedy": (
        "desempata al azar, inicia la tabla con la recompensa de la meta o explora más tiempo"
    ),
    "misplaced": (
        "Todos los valores que deciden una acción son 0, pero {cells}, donde nunca se elige una "
        "acción, vale {value:.3g}. Las causas probables son una actualización que escribe en la "
        "fila del estado siguiente y una tabla de otro mapa"
    ),
    "misplaced.remedy": (
        "comprueba que la actualización escribe en Q[state, action] y revisa el mapa"
    ),
    "no_reward": (
        "Ningún paso hacia la meta ha aprendido un valor. La causa probable es que nunca se llegó "
        "a la meta"
    ),
    "no_reward.remedy": (
        "entrena más episodios, con una tabla que empiece con la recompensa de la meta"
    ),
    "wall": (
        "La política se queda sin fin en {cells}, como cuando empuja una pared, en el {share:.0%} "
        "de los episodios"
    ),
    "cycle": (
        "La política entra en un ciclo sin fin por {cells}, en el {share:.0%} de los episodios"
    ),
    "stuck.unspread": (
        "Allí todos los valores siguen en 0, porque la recompensa aún no se ha extendido hasta ahí"
    ),
    "stuck.likely": "La causa probable es que el aprendizaje no ha terminado",
    "stuck.remedy": "entrena más episodios y termina el bucle también con truncated",
    "stuck.tied.remedy": (
        "deshaz los empates que crea γ = 1 y termina el bucle también con truncated"
    ),
    "undiscounted": (
        "γ = 1 ha empatado los movimientos seguros: {count} acciones de {cells} valen "
        "{value:.2f}, así que un rodeo parece tan bueno como ir a la meta"
    ),
    "undiscounted.likely": (
        "{count} acciones de {cells} valen {value:.2f}, lo mismo que lo que viene después, así "
        "que un rodeo parece tan bueno como ir a la meta. La causa probable es γ = 1"
    ),
    "undiscounted.remedy": "usa un descuento menor que 1, como 0.95",
    "bellman": (
        "Estos valores no cumplen la ecuación de Bellman: el paso a la meta desde {cells} vale "
        "{value:.2f}, y la ecuación da {right:.2f}. Las causas probables son pocas "
        "actualizaciones, recompensas que cambia tu bucle y una actualización errónea"
    ),
    "bellman.remedy": (
        "si entrenar más no lo cambia, comprueba que la actualización sea Q + α(r + γ max Q' − "
        "Q), pues restar Q dos veces reduce cada valor a la mitad"
    ),
    "impossible_value": (
        "Hay un valor de {value:.3g} en {cells}, algo que ningún episodio puede ganar aquí. Las "
        "causas probables son un valor inicial alto que aún no ha bajado, recompensas que cambia "
        "tu bucle y una actualización errónea"
    ),
    "impossible_value.remedy": "mantén α y γ entre 0 y 1, y no sumes valor futuro tras terminated",
    "exploring": (
        "Esta política actúa al azar parte del tiempo, y eso la deja en {got}. Elegir siempre su "
        "acción más probable daría {greedy}"
    ),
    "exploring.remedy": "para juzgar lo aprendido, pasa policy.argmax(axis=1)",
    "unfinished": (
        "La política tiene {got} y la óptima {best}, y lo más costoso se elige en {cells}. La "
        "causa probable es que el aprendizaje no ha terminado"
    ),
    "unfinished.remedy": (
        "entrena más episodios, con una tasa de aprendizaje que baje y un descuento cercano a 0.99"
    ),
    "score.success": "un éxito del {:.0%}",
    "score.return": "un retorno medio de {:.3g}",
    "no_model": (
        "La política tiene {got} en episodios de muestra. No se puede comparar con la óptima, "
        "porque {reason}"
    ),
    "no_model.remedy": "para un diagnóstico completo, pasa el entorno sin esa parte",
    # The commands
    "wrote": "Se escribió {}",
    "watch.after": "Tras {:,} episodios:",
    "train.exact": "Se entrenó durante {:,} episodios. Estas cifras son exactas, no una muestra.",
    "train.sampled": "Se entrenó durante {:,} episodios.",
    "train.files": "En {}: {}",
    "show.lake": "Lago: {}",
    "show.env": "Entorno: {}",
    "show.slippery": "resbaladizo",
    "show.firm": "no resbaladizo",
    "show.steps": "{} pasos",
    "show.unlimited": "pasos sin límite",
    "show.starts": "empieza en {}",
    "show.given": "como se indicó",
    "show.told": "como dice el archivo",
    "show.assumed": (
        "supuesto por el tamaño de la tabla; para otro, usa --env, --map o --no-slippery"
    ),
    "show.ice_assumed": (
        "el archivo no dice si el hielo resbala, así que se supone que sí; para cambiarlo, usa "
        "--no-slippery"
    ),
    "show.try_firm": (
        "Esto va mucho mejor en hielo firme, con un éxito del {:.1%}. Si se aprendió allí, añade "
        "--no-slippery."
    ),
    "show.try_slippery": (
        "Esto va mucho mejor en hielo resbaladizo, con un éxito del {:.1%}. Si se aprendió allí, "
        "añade --slippery."
    ),
    "show.other_map": (
        "La tabla tiene valores en los agujeros de este mapa y ninguno en parte de su hielo, así "
        "que puede ser de otro mapa. Indícalo con --map."
    ),
    "show.holds.q": "El archivo guarda valores Q.",
    "show.holds.values": "El archivo guarda valores V, que actúan mirando un paso adelante.",
    "show.holds.actions": "El archivo guarda una política, con una acción para cada estado.",
    "show.holds.chances": (
        "El archivo guarda una política estocástica, con una probabilidad para cada acción."
    ),
    "show.discount.given": "γ = {:g}, como se indicó.",
    "show.discount.told": "γ = {:g}, como dice el archivo.",
    "show.discount.default": "Se supone γ = {:g}; para otro, usa --discount.",
    "train.near": "Paró porque el valor de su política está a menos de un 5% del óptimo.",
    "train.flat": "Paró porque el valor de su política ya no sube.",
    "train.cap": (
        "Paró en el tope de {} veces el presupuesto habitual. Para seguir, añade --resume."
    ),
    "train.advice": (
        "El valor de la política es {:.3g}, y el de la óptima es {:.3g}. Prueba --agent "
        "model-based, que planifica con los resultados que cuenta y suele aprender antes."
    ),
    "sweep.stopped": (
        "Detenido. Las ejecuciones terminadas están en {}, y el mismo comando ejecuta el resto."
    ),
    # Checks of arguments
    "check.number": "{} debe ser un número entre {:g} y {:g}, no {}",
    "check.finite": "{} debe ser un número finito, no {}",
    "check.integer": "{} debe ser un entero entre {} y {}, no {}",
    "check.integer_from": "{} debe ser un entero mayor o igual que {}, no {}",
    "check.one_of": "{} debe ser uno de estos valores: {}; no puede ser {}",
}
