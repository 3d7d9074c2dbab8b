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
    "view.values": "Valores V; las flechas miran un paso adelante",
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
    "recording.trigger": "{} debe ser una función, como lambda n: n % 100 == 0",
    "recording.prefix": (
        'name_prefix debe ser un nombre simple, sin <>:"/\\|?*, y no {}; elige el lugar con folder'
    ),
    "recording.no_frames": (
        "{} necesita fotogramas, y render_mode={} no da ninguno aquí; crea el entorno con "
        'gym.make(..., render_mode="rgb_array")'
    ),
    "recording.capped": (
        "{} termina en el tope de {} fotogramas; pasa un max_frames mayor para grabar más"
    ),
    "recording.alt": "Un episodio grabado",
    "recording.clash": "info_keywords no puede contener {}: el registro ya tiene esa columna",
    "recording.earlier": "El archivo {} anterior es ahora {}",
    "picture.walk_state": (
        "un recorrido empieza donde lo pone el reset del entorno, así que state= no se aplica; "
        "elige otro inicio con seed="
    ),
    "picture.animation": "Una animación",
    "picture.too_large_to_show": "{path} es demasiado grande para verlo aquí; abre el archivo.",
    # The window
    "window.watch": "Espacio pausa    N un paso    + rápido    − lento    S salta 100 episodios",
    "window.play": "← ↓ → ↑ camina    R reinicia",
    "window.common": "V vista    Q salir",
    "window.paused": "en pausa",
    "window.speed": "{} pasos por segundo",
    "window.over": "pulsa una flecha para otro episodio",
    "window.others": "otras acciones: {}",
    "window.no_screen": "no hay pantalla para una ventana; `frozenq train` escribe GIF en su lugar",
    "window.editing": "Clic en una casilla para cambiarla    Clic derecho: hielo",
    # Tiles, and why a lake cannot be edited
    "tile.F": "Hielo",
    "tile.H": "Agujero",
    "tile.W": "Muro",
    "tile.T": "Hielo fino",
    "tile.G": "Meta",
    "tile.S": "Salida",
    "edit.last_start": "Esta es la única salida. Pon antes otra salida en el lago.",
    "edit.last_goal": "Esta es la única meta. Pon antes otra meta en el lago.",
    "edit.no_lake": (
        "Las casillas y el resbalón solo se pueden cambiar en un FrozenLake con salida y meta."
    ),
    "edit.own_class": (
        "No se pueden cambiar las casillas ni el resbalón, porque {} tiene código propio que un "
        "cambio podría estropear. Para editar, usa un lago normal dentro de un envoltorio."
    ),
    "edit.own_p": (
        "No se pueden cambiar las casillas ni el resbalón, porque se perderían tus cambios en P."
    ),
    "edit.own_starts": (
        "No se pueden cambiar las casillas ni el resbalón, porque se perderían tus cambios en "
        "initial_state_distrib. Para editar, marca cada salida con S en el mapa."
    ),
    "lab.shared.writes": (
        "El laboratorio usa tu propio entorno, para que {0} siga escribiendo sus archivos, y nunca"
        " lo modifica. Para cambiar las casillas o el resbalón, pasa el entorno sin {0}."
    ),
    "lab.shared.refuses": (
        "El laboratorio usa tu propio entorno, porque no se puede copiar, y nunca lo modifica. "
        "Para cambiar las casillas o el resbalón, pásalo sin el envoltorio que guarda un archivo, "
        "un cerrojo o algo parecido."
    ),
    "lab.shared.differs": (
        "El laboratorio usa tu propio entorno, porque una copia se comportaría de otra forma, y "
        "nunca lo modifica. Para cambiar las casillas o el resbalón, haz que cada envoltorio lea "
        "self.env y no una variable externa."
    ),
    # The lab's algorithms
    "algorithm.own": "{} (tuyo)",
    "algorithm.q-learning": "Q-learning",
    "algorithm.sarsa": "SARSA",
    "algorithm.expected-sarsa": "SARSA esperado",
    "algorithm.double-q": "Q-learning doble",
    "algorithm.monte-carlo": "Monte Carlo",
    "algorithm.n-step-sarsa": "SARSA de n pasos",
    "algorithm.sarsa-lambda": "SARSA(λ)",
    "algorithm.dyna-q": "Dyna-Q",
    "algorithm.model-based": "Basado en un modelo",
    "algorithm.random": "Al azar",
    "algorithm.value-iteration": "Iteración de valores",
    "algorithm.policy-iteration": "Iteración de políticas",
    # The lab's buttons and sliders
    "lab.run": "Ejecutar",
    "lab.pause": "Pausa",
    "lab.one_step": "Un paso",
    "lab.one_round": "Una ronda",
    "lab.skip_steps": "Saltar {} episodios",
    "lab.skip_rounds": "Saltar {} rondas",
    "lab.speed": "Velocidad",
    "lab.learning_rate": "α aprendizaje",
    "lab.epsilon": "ε exploración",
    "lab.discount": "γ descuento",
    "lab.slip": "Resbalón",
    "lab.steps_a_second": "{} pasos/s",
    "lab.rounds_a_second": "{} rondas/s",
    "lab.by_visits": "baja con el uso",
    "lab.by_episodes": "cambia solo",
    "lab.not_used": "aquí no se usa",
    "lab.cannot_change": "no se puede cambiar",
    # What the lab tells
    "lab.round": "{}, ronda {}",
    "lab.settled": (
        "La planificación terminó tras {} rondas. Cambia el lago o γ para planificar de nuevo."
    ),
    "lab.planning_again": "El lago cambió, así que la planificación vuelve a la ronda 1.",
    "lab.relearning": (
        "El lago cambió. El agente conserva sus valores, pero sus visitas, α y ε empiezan de nuevo"
        " para que pueda volver a aprender."
    ),
    "lab.kept": "El agente de antes está en .earlier_agents[{}].",
    "lab.new_agent": "Empieza un agente nuevo, con los mismos ajustes.",
    "lab.as_passed": "Empieza una copia de tu agente, tal como estaba cuando lo pasaste.",
    "lab.agent_waits": "El agente de {} se conserva. Elígelo en el menú para seguir con él.",
    "lab.cannot_renew": (
        "El laboratorio no puede copiar ni crear un {}. Para empezar de nuevo, crea otro agente y "
        "otro laboratorio."
    ),
    "lab.nobody_walks": (
        "Durante la planificación nadie camina. Para caminar, elige un algoritmo como Q-learning."
    ),
    "lab.unused": "Este algoritmo no usa el ajuste «{}».",
    "lab.success": "es el éxito exacto de la política voraz.",
    "lab.success_sampled": "es el éxito de la política voraz, por muestreo y no exacto.",
    "lab.return": "es el retorno medio exacto de la política voraz.",
    "lab.return_sampled": "es el retorno medio de la política voraz, por muestreo y no exacto.",
    "lab.ceiling": "El máximo posible es {}.",
    "lab.returns": "Su retorno medio es {}, y el mejor es {}.",
    "lab.no_model": (
        "Este entorno no da sus transiciones en P, así que no hay curva ni diagnóstico."
    ),
    "lab.still": "Una imagen fija del laboratorio. Ejecuta la celda para usarlo.",
    # The lab's errors
    "lab.found_after": "Tras el episodio {}: {}",
    "lab.still_is_old": (
        "Esta página se ha recargado, así que la imagen que se guarda con el cuaderno ya no sigue "
        "al laboratorio. Para renovarla, ejecuta una celda que lo muestre."
    ),
    "lab.needs_extra": (
        "el laboratorio necesita el extra notebook; en una copia del proyecto, ejecuta: pip "
        'install ".[notebook]"'
    ),
    "lab.no_agent": (
        "el laboratorio necesita un agente con get_action, update y decay_epsilon, y un {} no lo "
        "es; para partir de una tabla, pasa QLearningAgent(env, initial_q=tabla)"
    ),
    "lab.other_table": (
        "este agente se creó para otro lago: su tabla es {} y este entorno necesita {}; crea uno "
        "con este entorno: {}(env)"
    ),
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
    # The cell that a person points at
    "cell.state": "Estado {}",
    "cell.no_action": "Aquí no se elige ninguna acción.",
    "cell.value": "Su valor V es {}.",
    "cell.optimal": "El óptimo es {} con γ = {:g}.",
    "cell.goal": "meta",
    "cell.hole": "agujero",
    "cell.ends": "fin",
    # The words that the lab's page takes as they are
    "page.title": "Laboratorio de FrozenQ",
    "page.again": "Reiniciar",
    "page.algorithm": "Algoritmo",
    "page.view": "Vista",
    "page.lake": "El lago",
    "page.picture": "El lago, con lo aprendido",
    "page.keys": (
        "Teclas: las flechas caminan, y Mayús con una flecha señala una casilla. Sobre el lago, "
        "Intro cambia esa casilla y Espacio ejecuta o pausa."
    ),
    "page.tiles": "Un clic pone",
    "page.walk": "Caminar",
    "page.restore": "Restaurar el lago",
    "page.release": "Que cambie solo",
    "page.curve": "La curva del resultado de la política voraz",
    "page.ceiling": "máximo posible ahora",
    "page.edit": "cambio del lago",
    "page.action": "Acción",
    "page.visits": "Visitas",
    "page.optimal": "Óptimo",
    "page.leads_to": "Adónde lleva",
    "page.findings": "Diagnóstico",
    "page.no_findings": "No hay nada que señalar.",
    "page.error": "El laboratorio se detuvo por este error:",
    "page.printed": "Texto impreso",
    "page.busy": (
        "El laboratorio espera a Python, que quizá esté ejecutando una celda. Tras un reinicio, "
        "ejecuta esta celda de nuevo."
    ),
    "page.old": "antes del cambio del lago",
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
    "plot.no_history": (
        "este gráfico necesita lo que devuelve train o read_log, y no {}; escribe history = "
        "train(env, agent, episodes) y pasa eso"
    ),
    "plot.no_rounds": (
        "no hay rondas; un iterador solo se puede leer una vez, así que conviértelo en una lista"
    ),
    "plot.exact_is_bool": 'exact es True o False; escribe measure="{}", exact=True',
    "plot.off_scale": "{} (fuera de escala)",
    "plot.one_axes": (
        "ax debe ser un solo Axes de Matplotlib, y no {}; pasa uno de ellos, como en ax=axes[0]"
    ),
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
        "Estas cifras son una muestra de {episodes} episodios y no son exactas, porque {cause}. "
        "Cada ± es el error de muestreo, con un 95% de confianza."
    ),
    "verdict.gap": (
        "Hasta una tabla óptima puede quedar por debajo del máximo posible, que no lleva descuento "
        "y permite a la política contar los pasos que quedan."
    ),
    # Why an answer cannot be exact
    "doubt.draws": "{} sortea números por su cuenta",
    "doubt.memory": (
        "lo que devuelve {} depende de algo más que el estado, la acción y el resultado, como "
        "ocurre si recuerda pasos anteriores"
    ),
    "doubt.starts": "{} elige la salida por su cuenta",
    "doubt.no_starts": "{} elige el inicio con sorteos que no podemos seguir",
    "doubt.fickle": "el pasajero indeciso de {} cambia de destino fuera de P",
    "doubt.broken": "falló el recorrido de cada transición en {}",
    "doubt.large": "el entorno tiene demasiadas transiciones para probar {} en cada una",
    "doubt.random_policy": "{} elige al azar",
    "doubt.opaque": "un resultado depende de {}, que no podemos examinar",
    "doubt.live": "se indicó live=True",
    # Observed scripts: the report, the old gym, and the check of the update
    "run.title": "Informe de frozenq",
    "run.observing": "frozenq observa los entornos nuevos; ha visto {}",
    "run.env": "Entorno {}: {}. Episodios: {}.",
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
    "update.falling": "un α que baja aproximadamente de {} a {}",
    "update.by_visits": (
        "un α que baja con las visitas de cada entrada, aproximadamente de {} a {},"
    ),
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
    "fault.same_action": (
        "El futuro es el valor del estado siguiente para la misma acción. Debería ser el máximo "
        "entre todas las acciones de ese estado."
    ),
    "fault.assigned": (
        "El cambio sustituye al valor anterior, y debería sumarse a él. Escribe += y no =."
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
    "finding.none": "No se encontró ningún problema.",
    "finding.none_sampled": (
        "No se encontró ningún problema, pero solo se pudieron hacer unas pocas comprobaciones, "
        "porque {reason}."
    ),
    "unreachable": "Ningún camino lleva de la salida a la meta",
    "unreachable.remedy": "cambia algún agujero o muro por hielo (F)",
    "out_of_reach": (
        "El límite de tiempo de {limit} pasos deja la meta fuera de alcance: está a {steps} pasos"
    ),
    "out_of_reach.remedy": "crea el entorno con max_episode_steps={fitting}",
    "time_limit": (
        "El límite de tiempo de {limit} pasos deja el éxito en un {capped:.0%} como mucho, cuando "
        "este lago permite un {allowed:.0%} con más tiempo"
    ),
    "time_limit.remedy": "crea el entorno con max_episode_steps={fitting}",
    "low_ceiling": (
        "Ni la mejor política llega aquí casi nunca a la meta (en el {ceiling} de los episodios), "
        "así que no hay casi nada de lo que aprender"
    ),
    "low_ceiling.remedy": "usa un mapa con menos agujeros o un hielo que resbale menos",
    "rewards": (
        "Con estas recompensas y un descuento de {discount:g}, hasta la política óptima llega a la "
        "meta solo en el {reference:.0%} de los episodios, cuando es posible un {allowed:.0%} para "
        "una política que solo busque la meta"
    ),
    "rewards.remedy": (
        "sube el premio de la meta o el descuento, o haz que caer cueste más que seguir"
    ),
    "merged_states": (
        "El agente no puede distinguir {cells}, porque dan la misma observación, y ninguna acción "
        "es la mejor en todos ellos. Su política tiene {got}, cuando es posible {best} para un "
        "agente que vea el estado"
    ),
    "merged_states.remedy": "da a cada uno de esos estados su propia observación",
    "merged_states.harmless": (
        "La política tiene {got}, cuando es posible {best}. El agente no puede distinguir {cells}, "
        "pero aquí una tabla aún puede ser óptima"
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
        "entrena durante más episodios, con una tabla que empiece con la recompensa de la meta"
    ),
    "wall": (
        "La política se queda atascada en {cells}, como al chocar contra una pared, en el "
        "{share:.0%} de los episodios"
    ),
    "cycle": (
        "La política entra en un ciclo sin fin por {cells}, en el {share:.0%} de los episodios"
    ),
    "stuck.unspread": (
        "Allí todos los valores siguen en 0, porque la recompensa aún no se ha extendido hasta ahí"
    ),
    "stuck.loop": " y termina el bucle también con truncated",
    "stuck.many": (
        "La política se atasca sin fin en el {share:.0%} de los episodios. Ocurre en varios "
        "lugares, sobre todo en {cells}"
    ),
    "stuck.likely": "La causa probable es que el aprendizaje no ha terminado",
    "stuck.faulty.remedy": "corrige primero la actualización y vuelve a ejecutar el script",
    "stuck.remedy": "entrena durante más episodios{loop}",
    "stuck.tied.remedy": "deshaz los empates que crea un descuento de 1{loop}",
    "undiscounted": (
        "Un descuento de 1 ha empatado los movimientos seguros: {count} acciones en {cells} valen "
        "{value:.2f}, así que un rodeo parece tan bueno como ir a la meta"
    ),
    "undiscounted.likely": (
        "{count} acciones en {cells} valen {value:.2f}, lo mismo que lo que viene después, así que "
        "un rodeo parece tan bueno como ir a la meta. La causa probable es un descuento de 1"
    ),
    "undiscounted.remedy": "usa un descuento menor que 1, como 0.95",
    "bellman": (
        "Estos valores no cumplen la ecuación de Bellman: el paso a la meta desde {cells} vale "
        "{value:.2f}, y la ecuación da {right:.2f}. Las causas probables son pocas "
        "actualizaciones, recompensas que cambia tu bucle y una actualización errónea"
    ),
    "bellman.remedy": (
        "si entrenar más no lo cambia, comprueba que la actualización sea Q + alpha * (r + gamma * "
        "max Q' - Q), pues restar Q dos veces reduce cada valor a la mitad"
    ),
    "impossible_value": (
        "Hay un valor de {value:.3g} en {cells}, algo que ningún episodio puede ganar aquí. Las "
        "causas probables son un valor inicial alto que aún no ha bajado, recompensas que cambia "
        "tu bucle y una actualización errónea"
    ),
    "impossible_value.remedy": (
        "mantén la tasa de aprendizaje y el descuento entre 0 y 1, y no sumes valor futuro tras "
        "terminated"
    ),
    "exploring": (
        "Esta política actúa al azar parte del tiempo, y eso la deja en {got}. Elegir siempre su "
        "acción más probable daría {greedy}"
    ),
    "exploring.remedy": "para juzgar lo aprendido, pasa policy.argmax(axis=1)",
    "unfinished": (
        "La política tiene {got}, cuando es posible {best}. El error que más cuesta está en "
        "{cells}. La causa probable es que el aprendizaje no ha terminado"
    ),
    "unfinished.remedy": (
        "entrena durante más episodios, con una tasa de aprendizaje que baje y un descuento "
        "cercano a 0.99"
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
    "watch.after": "Tras {} episodios:",
    "train.exact": "Se entrenó durante {} episodios. Estas cifras son exactas, no una muestra.",
    "train.sampled": "Se entrenó durante {} episodios.",
    "train.files": "En {}: {}",
    "show.lake": "Lago: {}",
    "show.env": "Entorno: {}",
    "show.slippery": "resbaladizo",
    "show.firm": "no resbaladizo",
    "show.steps": "{} pasos",
    "show.unlimited": "sin límite de pasos",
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
        "El valor de la política (su retorno descontado) es {:.3g}, cuando es posible {:.3g}. "
        "Prueba --agent model-based, que planifica con los resultados que cuenta y suele aprender "
        "antes."
    ),
    "sweep.stopped": (
        "Detenido. Las ejecuciones terminadas están en {}, y el mismo comando ejecuta el resto."
    ),
    "show.cannot_make": "no se puede crear el entorno que nombra; indícalo con --env o --map",
    "show.unknown_env": "{!r} no es FrozenLake, CliffWalking ni Taxi",
    "show.no_fit": "{} (si es para otro entorno, indícalo con --env o --map)",
    "command.error": "error",
    "command.warning": "aviso",
    "command.twice": (
        "{} se indica dos veces y solo puede tener un valor; para comparar los dos, ejecuta el "
        "comando dos veces"
    ),
    "command.stopped": "Detenido.",
    "command.no_script": (
        "no existe el script {}; indica la ruta de un archivo de Python o de un cuaderno"
    ),
    # Checks of arguments
    "check.number": "{} debe ser un número entre {:g} y {:g}, no {}",
    "check.finite": "{} debe ser un número finito, no {}",
    "check.integer": "{} debe ser un entero entre {} y {}, no {}",
    "check.integer_from": "{} debe ser un entero mayor o igual que {}, no {}",
    "check.one_of": "{} debe ser uno de estos valores: {}; no puede ser {}",
    # The ids
    "idea.4x4": "El lago resbaladizo de 4x4 de Gymnasium",
    "idea.8x8": "El lago resbaladizo de 8x8 de Gymnasium",
    "idea.classroom": "Un primer lago, en el que no se resbala",
    "idea.random": "Un lago para explorar, con un mapa generado a partir de map_seed",
    "idea.windy": "El viento empuja hacia los agujeros, así que conviene empezar contra él",
    "idea.thin_ice": "El descuento decide entre un camino corto y arriesgado y uno largo y seguro",
    "idea.cliff": "Cada paso cuesta; Q-learning va por el borde y SARSA se aleja de él",
    "idea.maze": "El laberinto del libro de texto, donde planificar ahorra muchos episodios",
    # Grading
    "grade.column.file": "archivo",
    "grade.column.holds": "contenido",
    "grade.column.success": "éxito",
    "grade.column.share": "fracción_del_óptimo",
    "grade.column.findings": "diagnóstico",
    "grade.column.notes": "avisos",
    "grade.column.error": "error",
    "grade.column.mean_return": "retorno_medio",
    "grade.column.value": "valor",
    "grade.column.best_success": "éxito_máximo",
    "grade.column.best_value": "valor_óptimo",
    "grade.holds.agent": "agente",
    "grade.holds.q": "tabla Q",
    "grade.holds.values": "valores V",
    "grade.holds.actions": "política",
    "grade.holds.chances": "política estocástica",
    "grade.no_files": (
        "no hay archivos que calificar en {}; indica la ruta de los archivos de los estudiantes o "
        "de su carpeta"
    ),
    "grade.link": (
        "es un enlace, y los enlaces dentro de una carpeta no se siguen; para calificarlo, "
        "nómbralo en el comando"
    ),
    "grade.other_work": "es código, un documento, una imagen o un registro, así que no se abrió",
    "grade.archive": (
        "es un archivo comprimido, así que no se abrió; descomprímelo y califica de nuevo"
    ),
    "grade.not_a_file": "no es un archivo normal, o es una carpeta que no se puede abrir",
    "grade.note.other_env": "El archivo dice que se aprendió en otro entorno, con {}.",
    "grade.note.other_size": "Tiene el tamaño de {}.",
    "grade.note.discount": "Se aprendió con γ = {:g} y se califica con γ = {:g}.",
    "grade.note.other_map": (
        "Tiene valores en los agujeros de este mapa y ninguno en parte de su hielo, así que puede "
        "ser de otro mapa."
    ),
    "grade.noted.other_map": (
        "Archivos que parecen ser de otro mapa: {}. Si la tarea era en ese mapa, indícalo con "
        "--map."
    ),
    "grade.given": "según indica {}",
    "grade.empty_folder": "esta carpeta está vacía, así que no hay nada que calificar",
    "grade.note.firm": "Va mucho mejor en hielo firme, con un éxito del {:.1%}.",
    "grade.noted.other_env": (
        "Archivos que indican otro entorno de entrenamiento: {}. Mira sus avisos y revisa el "
        "entorno de arriba."
    ),
    "grade.noted.other_size": (
        "Archivos que tienen el tamaño de otro entorno: {}. Si la tarea era en ese entorno, "
        "indícalo con --env."
    ),
    "grade.noted.discount": (
        "Archivos que se aprendieron con otro γ: {}. Si la tarea pedía ese γ, indícalo con "
        "--discount."
    ),
    "grade.noted.firm": (
        "Archivos que van mucho mejor en hielo firme: {}. Si la tarea era en hielo firme, añade "
        "--no-slippery."
    ),
    "grade.default_env": (
        "el predeterminado, porque no se indicó ninguno; para otro, usa --env o --map"
    ),
    "grade.scale": (
        "Un valor de {:.4g} es el 0% del óptimo, y un valor de {:.4g} es el 100%. Los valores "
        "llevan descuento, así que un archivo con el 100% puede quedar por debajo del éxito "
        "máximo, que no lo lleva y permite a la política contar los pasos que quedan."
    ),
    "grade.no_scale": (
        "No se da la fracción del óptimo, porque este entorno no tiene un óptimo exacto que sea "
        "mejor que actuar al azar."
    ),
    "grade.counts": (
        "Archivos calificados: {}. No se pudieron calificar: {}. Código, documentos y otros "
        "archivos: {}."
    ),
    "grade.shares": (
        "La fracción del óptimo tiene un mínimo del {:.1%}, una mediana del {:.1%} y un máximo "
        "del {:.1%}."
    ),
    "grade.failed": "Estos archivos no se pudieron calificar:",
    "grade.earlier": "El {} anterior es ahora {}.",
    "grade.comma": (
        "Usa coma decimal, y punto y coma entre las columnas. Si tu hoja de cálculo usa punto "
        "decimal, añade --decimal point."
    ),
    "grade.decimal_mark": ",",
    # Files, and what the operating system says of them
    "file.place": "línea {}, columna {}",
    "os.ENOENT": "No existe ese archivo o carpeta",
    "os.EACCES": "Permiso denegado",
    "os.EPERM": "Operación no permitida",
    "os.EISDIR": "Es una carpeta",
    "os.ENOTDIR": "No es una carpeta",
    "os.EEXIST": "El archivo ya existe",
    "os.ENOSPC": "No queda espacio en el disco",
    "os.EDQUOT": "Se superó la cuota de disco",
    "os.EFBIG": "El archivo es demasiado grande",
    "os.EROFS": "El disco es de solo lectura",
    "os.ENAMETOOLONG": "El nombre del archivo es demasiado largo",
    "os.ELOOP": "Hay demasiados enlaces simbólicos encadenados",
    "os.EMFILE": "Hay demasiados archivos abiertos",
    "os.EINVAL": "Argumento no válido",
    "os.EIO": "Error de lectura o escritura",
    # The help of the commands
    "help.frozenq": "Q-learning en FrozenLake, dibujado sobre el hielo.",
    "help.usage": "uso: ",
    "help.see": "{}; consulta `{} --help`",
    "help.group.commands": "comandos",
    "help.group.options": "opciones",
    "help.group.env": "el entorno",
    "help.group.agent": "el agente",
    "help.help": "muestra esta ayuda y termina",
    "help.version": "muestra la versión y termina",
    "help.language": "el idioma de todos los textos: en (inglés, el predeterminado) o es (español)",
    "help.train": "entrena un agente y lo guarda con su registro, sus GIF y sus curvas",
    "help.show": "dibuja y evalúa un agente, una tabla o una política que hayas guardado",
    "help.grade": (
        "evalúa los archivos de muchos estudiantes en un mismo entorno y escribe una hoja de "
        "cálculo"
    ),
    "help.run": (
        "ejecuta un script o un cuaderno sin cambiarlo; dibuja, evalúa y comprueba lo que aprende"
    ),
    "help.watch": "muestra en una ventana cómo aprende un agente",
    "help.play": "recorre tú el lago mientras se aprende Q",
    "help.sweep": "entrena con muchas semillas; si das varios valores a una opción, los compara",
    "help.list": "enumera los lagos",
    "help.env": "un id de `frozenq list`, uno de Gymnasium como Taxi-v4, o modulo:TuEntorno-v0",
    "help.map": "un mapa en texto, CSV o JSON",
    "help.slippery": "si el hielo resbala; con --map resbala por defecto",
    "help.success_rate": "en hielo resbaladizo, la probabilidad del movimiento elegido",
    "help.rewards": (
        "las recompensas por la meta, por un agujero y por cualquier otro paso; por defecto, 1 0 0"
    ),
    "help.wind": "hacia dónde sopla el viento: izquierda, abajo, derecha o arriba",
    "help.wind_strength": "la probabilidad de una ráfaga",
    "help.break_chance": "la probabilidad de que se rompa una casilla T",
    "help.map_seed": "qué mapa tiene un lago aleatorio",
    "help.max_steps": "el límite de tiempo, en pasos",
    "help.agent": "{}; por defecto, el primero",
    "help.setting.learning_rate": "la tasa de aprendizaje; por defecto baja con las visitas",
    "help.setting.epsilon": "la probabilidad de una acción al azar; por defecto va bajando",
    "help.setting.temperature": (
        "explora con la regla de Boltzmann, y entonces epsilon es 0 salvo que lo indiques"
    ),
    "help.setting.discount": (
        "el descuento: cuánto vale una recompensa un paso más tarde; por defecto, 0.99"
    ),
    "help.setting.initial_q": (
        "el número con el que empieza la tabla; por defecto, la mayor recompensa del lago, o 0"
    ),
    "help.setting.n": "cuántas recompensas espera una actualización; por defecto, 3",
    "help.setting.trace_decay": "con qué lentitud se desvanece una traza; por defecto, 0.5",
    "help.setting.planning_steps": (
        "cuántos pasos imaginados siguen a cada paso real; por defecto, 5"
    ),
    "help.view": "qué muestran las imágenes: q (por defecto), value, policy, visits o error",
    "help.theme": "el fondo de las imágenes; por defecto dark, pero light en un PDF o un SVG",
    "help.json": "imprime el resultado en JSON",
    "help.seed": "la misma semilla da la misma ejecución",
    "help.holds": "qué contiene un archivo que podría ser una política (policy) o valores (values)",
    "help.train.episodes": "cuántos episodios; por defecto, hasta que aprenda o deje de mejorar",
    "help.train.seed": "la misma semilla da la misma ejecución; por defecto, 0",
    "help.train.out": (
        "dónde van los archivos; por defecto, %(default)s; una ejecución anterior pasa a run-1, "
        "dentro de ella"
    ),
    "help.train.resume": "continúa la ejecución que hay en --out",
    "help.show.file": "un agente guardado, una tabla, una política o valores",
    "help.show.png": "escribe una imagen: .png, .jpg o .webp, o bien .pdf o .svg para imprimir",
    "help.show.gif": "escribe un episodio voraz; un nombre que acabe en .mp4 crea un video",
    "help.show.discount": "el descuento; por defecto, el del archivo o, si no lo dice, 0.99",
    "help.grade.paths": "los archivos de los estudiantes, o carpetas que los contengan",
    "help.grade.out": "la hoja de cálculo que se escribe; por defecto, %(default)s",
    "help.grade.discount": (
        "el descuento con el que se califican todos los archivos; por defecto, 0.99"
    ),
    "help.grade.decimal": (
        "el separador decimal de tu hoja de cálculo, punto (point) o coma (comma); en español, "
        "coma por defecto"
    ),
    "help.run.q": "la variable del script que se dibuja; por defecto, la buscamos",
    "help.run.out": "dónde van los archivos; por defecto, {}/ y el nombre del script",
    "help.run.gif": "una carpeta para las imágenes; sin --out, para todos los archivos",
    "help.run.log": "el registro; por defecto, monitor.csv en la carpeta de cada entorno",
    "help.run.script": "un archivo .py o .ipynb",
    "help.run.arguments": "los argumentos del propio script",
    "help.sweep.episodes": (
        "cuántos episodios tiene cada ejecución; por defecto, los suficientes para el lago más "
        "grande"
    ),
    "help.sweep.seeds": "cuántas semillas, contadas desde 0; por defecto, %(default)s",
    "help.sweep.checkpoints": (
        "dibuja las cifras de la política voraz en N momentos de cada ejecución"
    ),
    "help.sweep.workers": "usa N procesos; por defecto, todos los núcleos",
    "help.sweep.out": (
        "una carpeta para sweep.csv, sweep.png y cada ejecución; por defecto, %(default)s"
    ),
    "help.name.file": "ARCHIVO",
    "help.name.folder": "CARPETA",
    "help.name.path": "RUTA",
    "help.name.name": "NOMBRE",
    "help.name.kind": "TIPO",
    "help.name.view": "VISTA",
    "help.name.direction": "DIRECCIÓN",
    "help.name.rewards": "META AGUJERO PASO",
    "help.name.command": "COMANDO",
    "help.name.arguments": "ARGUMENTOS",
    # The errors of argparse, which are recognised by their English text
    "argparse.argument": "argumento {}: {}",
    "argparse.required": "faltan estos argumentos: {}",
    "argparse.unrecognized": "no se reconocen estos argumentos: {}",
    "argparse.choice": "{} no es válido (elige entre {})",
    "argparse.int": "{} no es un número entero",
    "argparse.float": "{} no es un número; escríbelo con punto decimal, como 0.5",
    "argparse.one": "necesita un valor",
    "argparse.some": "necesita al menos un valor",
    "argparse.several": "necesita {} valores",
    "argparse.clash": "no se puede usar junto con {}",
    "argparse.ambiguous": "la opción {} es ambigua: podría ser {}",
    "argparse.ignored": "no admite ningún valor, y se le dio {}",
    # Maps and lakes
    "map.too_large": (
        "el mapa supera el límite de {} casillas, porque tiene {} filas de {}; usa uno más pequeño"
    ),
    "map.several": (
        "contiene {} mapas, cada uno con su salida y su meta; deja solo uno o, si son un mismo "
        "mapa, quita las líneas que hay entre sus filas"
    ),
    "map.empty_cell": "la fila {}, columna {} del mapa está vacía; escribe F para el hielo",
    "map.unknown_letter": "la fila {}, columna {} del mapa tiene la letra desconocida {!r}; usa {}",
    "map.ragged": (
        "la fila {} del mapa tiene {} casillas, pero la fila {} tiene {}; haz que todas las filas "
        "midan lo mismo"
    ),
    "map.lacks": "el mapa no tiene {}; pon la letra {} en una de sus {} x {} casillas",
    "map.side_by_side": (
        "una línea contiene varias filas, como ocurre con dos mapas puestos uno junto a otro; "
        "escribe un solo mapa, con una fila en cada línea"
    ),
    "map.not_rows": "desc debe ser una lista de filas de letras, no {}",
    "map.list_of_maps": (
        "esto es una lista de varios mapas; pasa un solo mapa, como la lista de sus filas"
    ),
    "lake.rewards": "reward_schedule debe tener tres números (meta, agujero, hielo), no {!r}",
    "lake.needs.slip": "hielo resbaladizo",
    "lake.needs.thin_ice": "una T en el mapa",
    "map.size_twice": "indica size, para un mapa cuadrado, o bien rows y cols, pero no ambas cosas",
    "map.too_small": "en un mapa de 1 x 1 no caben una salida y una meta; pide uno más grande",
    "map.file_too_large": "el mapa supera el límite de {} casillas; usa uno más pequeño",
    "file.not_json": "no es un JSON válido",
    "map.json_key": 'pon las filas del mapa en una lista, sola o bajo la clave "desc"',
    "map.blank_edge": (
        "el hielo está en blanco, así que una {} vacía en el borde podría ser hielo o un margen; "
        "escribe F en cada casilla de hielo"
    ),
    "map.empty": "el mapa está vacío; escribe filas de letras, como ['SF', 'HG']",
    "map.tile.S": "salida",
    "map.tile.F": "hielo",
    "map.tile.H": "agujero",
    "map.tile.G": "meta",
    "map.tile.T": "hielo fino",
    "map.tile.W": "muro",
    "lake.needs.wind": "viento",
    "word.row": "fila",
    "word.column": "columna",
    # Envs
    "env.unknown": "no existe el entorno {}; `frozenq list` muestra nuestros ids",
    "env.no_setting": "{} no admite {}; quítalo",
    "env.idle": "{} no tiene efecto sin {}; añade lo que falta o quita el ajuste",
    "env.idle_warning": "{} no tiene efecto sin {}.",
    "env.two_maps": "map_size no tiene efecto, porque desc ya da el mapa.",
    "env.not_random": "map_seed necesita un lago aleatorio, como FrozenQ/Random8x8-v0",
    "env.unreachable": (
        "No se puede llegar a la meta: los agujeros o los muros la separan de todas las salidas, "
        "así que ningún agente puede ganar. Cambia algunos por F."
    ),
    "env.starts": "initial_state_distrib debe tener {} probabilidades que sumen 1",
    "env.start_in_wall": "options['state'] es {}, que es un muro; elige otra casilla",
    "env.step_first": "No se puede llamar a env.step() antes de llamar a env.reset()",
    "env.no_render_mode": (
        'render() necesita un modo de dibujo: gym.make(..., render_mode="rgb_array")'
    ),
    "env.render_first": "No se puede llamar a env.render() antes de llamar a env.reset()",
    "envs.mask": "options['reset_mask'] debe ser un array de {} valores booleanos",
    "envs.reset_all": (
        "el primer reinicio, y cualquiera que lleve map_seed, debe reiniciar todas las copias"
    ),
    "envs.step_first": "No se puede llamar a envs.step() antes de llamar a envs.reset()",
    "envs.ended": (
        "la copia {} ha terminado y el reinicio automático está desactivado; llama a "
        'envs.reset(options={{"reset_mask": terminated | truncated}})'
    ),
    "envs.actions": "las acciones deben ser {} enteros entre 0 y 3, no {!r}",
    "envs.render_first": "No se puede llamar a envs.render() antes de llamar a envs.reset()",
    "env.no_model": (
        "esto necesita un entorno con estados y acciones Discrete que enumere sus transiciones en "
        "P, y {} no lo hace; usa FrozenLake, CliffWalking o Taxi, o dale a tu entorno un "
        "P[estado][acción] de (probabilidad, estado siguiente, recompensa, terminated)"
    ),
    "env.unnamed": (
        "su entorno se editó, se envolvió o es tuyo, así que el archivo no puede nombrarlo"
    ),
    "env.bad_p": (
        "P[estado][acción] debe ser una lista de (probabilidad, estado siguiente, recompensa, "
        "terminated) para cada estado y cada acción ({})"
    ),
    "env.bad_p_entry": (
        "P[{}][{}] es {}; sus probabilidades deben sumar 1, sus estados deben estar entre 0 y {} "
        "y sus recompensas deben ser finitas"
    ),
    "env.comes_first": "; primero va el entorno, y después el agente o la tabla",
    "env.not_an_env": "se esperaba un entorno de gym.make(...), no {!r}{}",
    "env.not_discrete": (
        "una tabla Q necesita estados y acciones Discrete, pero este entorno tiene {} y {}; usa "
        "un entorno como FrozenQ/FrozenLake-v1 o Taxi, o envuelve este para que cada observación "
        "y cada acción sean un entero"
    ),
    "env.action": "la acción (0 izquierda, 1 abajo, 2 derecha, 3 arriba)",
    "env.no_module": "no existe el módulo {}; ponlo en esta carpeta, o instálalo",
    "env.other_version": "en este Gymnasium no existe el entorno {}; usa {}",
    "env.no_version": "El id {} no lleva versión, así que se usa {}.",
    # Reading and writing files
    "file.format": "no se puede escribir {} en ese formato; termina el nombre en {}",
    "word.or": " o ",
    "file.kept": ". El archivo terminado se conserva como {}",
    "file.cannot_write": (
        "no se puede escribir {} ({}); elige una carpeta en la que puedas escribir, en un disco "
        "con espacio{}"
    ),
    "file.not_a_folder": "es un archivo, no una carpeta",
    "file.too_large": (
        "con {:.0f} MB supera el límite de {:.0f} MB para este tipo de archivo; comprueba que "
        "sea el correcto"
    ),
    "file.not_text": "no es texto UTF-8; guárdalo como texto sin formato o como CSV UTF-8",
    "file.is_a_folder": "es una carpeta",
    "file.busy": "otro proceso está trabajando en {}; espera a que termine, o detenlo",
    "file.large_array": "declara un array de forma {}, que supera el límite de {} MB",
    "file.objects": "contiene objetos de Python; guarda un array numérico, o usa pickle.dump",
    "file.large_agent": (
        "los arrays del agente superan el límite, así que {} no se podría volver a leer"
    ),
    "file.large_contents": "su contenido supera el límite para un agente o una tabla",
    "file.newer_agent": (
        "está en el formato {}, de un gym-frozenq más nuevo que este, que lee hasta el formato "
        "{}; actualiza el paquete"
    ),
    "file.uneven_agent": "sus tablas tienen formas distintas",
    "frame.not_pixels": (
        "un fotograma debe ser un array uint8 de alto x ancho x 3, no {} {}; revisa lo que "
        "devuelve el render() del entorno"
    ),
    "frame.too_large": (
        "un fotograma de {} x {} supera el límite de {} píxeles por lado; dibuja uno más pequeño"
    ),
    "video.missing": "MP4 necesita el extra `video` de este paquete: pip install imageio-ffmpeg",
    "video.failed": "FFmpeg no pudo codificar el video",
    "log.no_header": "no es un registro de episodios: falta el encabezado r,l,t",
    "log.columns": "no es un registro de episodios: el encabezado necesita las columnas r, l y t",
    "log.not_csv": "no se puede leer como CSV ({})",
    "log.cells": "la línea {} tiene {} celdas; el encabezado tiene {}",
    "log.outcome": "la columna outcome debe contener unas pocas palabras, como goal y hole",
    "log.lengths": "la columna l debe contar pasos",
    "log.newer": "está en el formato {}, de un gym-frozenq más nuevo; actualiza el paquete",
    "log.elsewhere": "{path} está abierto en otro programa, así que el registro va a {other}",
    "file.damaged": (
        "el archivo está dañado o incompleto, o no es un agente guardado; usa otra copia"
    ),
    "file.foreign": "un error de tipo {}",
    "file.in_use": (
        "no se puede cambiar {path} ({reason}); si otro programa lo tiene abierto, ciérralo allí y "
        "vuelve a intentarlo{kept}"
    ),
    "file.elsewhere": (
        "{folder} contiene {names}, que puede no ser de una ejecución anterior. No se mueve nada, "
        "y esta ejecución va a {other}"
    ),
    # Tables, policies and values
    "table.workbook": "los libros de hojas de cálculo no se leen; guarda la hoja como CSV",
    "table.cut_short": "el array no se puede leer o está incompleto",
    "table.pickle": "este pickle se rechaza; guarda solo la tabla con np.save",
    "table.network": (
        "contiene una red neuronal, y cargarla ejecuta código; cárgala en Python, con PyTorch o "
        "Stable-Baselines3, y pásasela a evaluate o a QValueOverlay"
    ),
    "table.several": (
        "contiene varias tablas, {}; guarda solo una, o pon el nombre Q a la que cuenta"
    ),
    "table.far_too_long": (
        "contiene muchos más números que una tabla para {} estados y {} acciones; comprueba que "
        "es el archivo correcto, y para este entorno"
    ),
    "table.empty": "no contiene ningún valor; guarda la tabla después de entrenar, no antes",
    "table.split": "sus datos no coinciden con su índice y sus columnas",
    "table.is_text": (
        "q es el texto {}, que no es una acción para cada uno de los {} estados; para cargar un "
        "archivo, usa read_q(ruta, env)"
    ),
    "table.too_deep": "sus listas están demasiado anidadas",
    "table.holds": "contiene {}",
    "table.not_numbers": (
        "una tabla Q debe tener solo números, en filas de la misma longitud, y esta no es así ({})"
    ),
    "table.transposed": "parece transpuesta, así que pasa su .T",
    "table.stack": "parece una pila de ejecuciones, así que pasa una de ellas, como {}",
    "table.reshape": "tiene el tamaño correcto, así que prueba con .reshape{}",
    "table.one_row_off": (
        "falta o sobra una fila; comprueba que la primera y la última solo contengan números"
    ),
    "table.cells": "{} casillas",
    "table.other_lake": "parece hecha para otro lago ({}); usa el lago en el que aprendió",
    "table.layout": (
        "Q necesita una fila por estado y una columna por acción, y una política o V necesitan "
        "una entrada por estado"
    ),
    "table.shape": "la tabla tiene la forma {}, pero este entorno necesita {}: {}",
    "table.one_number": "cada celda de la tabla debe ser un solo número",
    "table.keys": "todas las filas de la tabla necesitan las claves {}",
    "table.wants_row": "una fila de {} números",
    "table.wants_number": "un número por acción",
    "table.entry": "el estado {} contiene {}; necesita {}",
    "table.stranger": (
        "la tabla tiene {} {}, pero en este entorno van de 0 a {}; puede que sea de otro lago"
    ),
    "pickle.not_numeric": "contiene un array de tipo {!r}, que no es numérico",
    "pickle.object": "contiene un {}.{}, y solo se cargan datos simples",
    "pickle.damaged": "está dañado",
    "pickle.code": "contiene una clase o una función, y solo se cargan datos simples",
    "table.action_names": (
        "las columnas son {}; nombra una sola vez cada una de las acciones {}, en español o en "
        "inglés"
    ),
    "table.state_column": "la columna 1 numera los estados, lo que deja {} acciones",
    "table.by_name": "llámalas {}, o bien ",
    "table.unknown_columns": "las columnas {} no dicen qué acción es cada una; {}numéralas desde 0",
    "table.row_labels": (
        "las filas tienen las etiquetas {}; numera los {} estados una vez cada uno, desde 0 o "
        "desde 1, o quita esa columna de más"
    ),
    "table.abridged": "se imprimió con ... en lugar de algunas filas; guárdala con np.save",
    "table.no_rows": (
        "no contiene filas de números, ni una acción para cada uno de los {} estados; da una "
        "tabla Q, o una política o unos valores en una lista o con la forma del mapa"
    ),
    "table.only_header": "contiene un encabezado y ninguna fila de números",
    "table.extra_cell": "una celda de más",
    "table.empty_cell": "una celda vacía",
    "table.bad_line": (
        "la línea {} tiene {} en la columna {}; cada fila necesita {} celdas, y un número para "
        "cada acción"
    ),
    "table.not_csv": "no se puede leer como CSV ({}); busca alguna comilla suelta",
    "table.header": "el encabezado tiene {} nombres, pero las filas tienen {} celdas",
    "table.not_a_number": (
        "la línea {}, columna {} contiene {!r}, que no es un número; escríbelo como 0{}25"
    ),
    "table.thousands": (
        "{!r} podría ser un decimal o un número con separador de miles; guarda los números con "
        "otra cantidad de decimales y sin separador de miles"
    ),
    "table.no_action": (
        "el estado {} contiene {}, que no es una acción de este entorno; usa {}, sus números o "
        "sus iniciales en inglés"
    ),
    "q.none": "q es None; pasa un agente, una tabla, una política o unos valores",
    "q.other_lake": (
        "Este agente se creó para otro lago del mismo tamaño. Crea uno a partir de este entorno "
        "o, si de verdad quieres reutilizar la tabla, pasa agent.q (como initial_q= para seguir "
        "entrenando)."
    ),
    "q.not_chances": (
        "cada fila de una Policy debe tener probabilidades que sumen 1; si son valores Q, pasa la "
        "tabla tal cual"
    ),
    "q.not_actions": (
        "el estado {} contiene {:g}, pero una política contiene acciones, y las de este entorno "
        "van de 0 a {}; si los números son valores, indícalo con Values(...), o en la línea de "
        "comandos con --holds values"
    ),
    "word.and": " y ",
    "q.either": (
        "solo contiene {}, así que podría ser una política o unos valores; indica qué es con "
        "Policy(...) o Values(...), o en la línea de comandos con --holds"
    ),
    "q.bad_answer": (
        "{} devolvió {} números para una observación; debe devolver una acción, o una fila con un "
        "número para cada una de las {} acciones"
    ),
    "q.needs_q": (
        "un agente necesita valores Q, con la forma {}; una política, V o una función no los tienen"
    ),
    "q.holds": "holds debe ser Policy o Values, no {!r}",
    "network.other_env": (
        "este modelo se creó para otro entorno, con {} y {}; usa el entorno en el que aprendió"
    ),
    "network.mixes": "su respuesta depende del resto del lote",
    "network.shape": "devolvió la forma {} para {} observaciones",
    "network.no_row": (
        "{} no da una fila de {} números para un vector one-hot ni para el número de un estado "
        "({}); pasa una función que le prepare la entrada, como lambda obs: net(encode(obs))"
    ),
    "network.lazy": (
        "esta red tiene una capa diferida que aún no tiene pesos; llámala antes una vez"
    ),
    "table.the.state": "el estado",
    "table.the.action": "la acción",
    "q.agent_without_table": (
        "no se encontró ninguna tabla en este {}; guarda la tabla en su atributo q"
    ),
    "q.is_class": "{0} es una clase, y no un agente; crea uno con {0}(env) y entrénalo",
    "q.blanks": "celdas vacías",
    # Solving and evaluating
    "solve.no_action": (
        "la política llega al estado {}, pero no tiene ninguna acción para él; dale una"
    ),
    "solve.unsettled": "con discount={:g} los valores no convergen; usa un descuento menor",
    "solve.hidden_state": (
        "las observaciones de este entorno no dicen cuál es el estado, así que una tabla por "
        "estados no puede actuar; pasa una función de la observación"
    ),
    "solve.no_answer": "la política no tiene ninguna acción para {!r}; dale una",
    "solve.not_exact": (
        "este entorno no tiene una solución exacta, porque {}; resuelve el entorno sin esa parte, "
        "o usa evaluate, que toma muestras"
    ),
    "solve.look_alike": (
        "un envoltorio de observaciones hace que estados distintos parezcan iguales, así que "
        "ninguna tabla por observaciones es la óptima; resuelve el entorno que hay dentro de ese "
        "envoltorio"
    ),
    "solve.endless_gain": (
        "con discount=1 los valores no convergen, porque un recorrido puede ganar sin fin; usa un "
        "descuento menor, como 0.999"
    ),
    "solve.endless_cost": (
        "con discount=1 los valores no convergen, porque un recorrido tiene que pagar sin fin; "
        "usa un descuento menor, como 0.999"
    ),
    "opaque.needed": (
        "los resultados del entorno dependen de {name}, que no podemos examinar; pasa esos datos a "
        "números o a un arreglo de NumPy antes de los episodios, o juega el propio entorno, con "
        "todos sus efectos, mediante evaluate(env, q, live=True)"
    ),
    "progress.solving": "Resolviendo",
    "progress.evaluating": "Evaluando",
    "progress.ceiling": "Buscando lo mejor posible",
    "progress.probing": "Leyendo el entorno",
    # Agents
    "agent.unsaveable": (
        "agent.{} contiene {}, que no se puede guardar; guarda en él arrays, números y texto o, "
        'para omitirlo, añade not_saved = ("{}",) a la clase'
    ),
    "agent.schedule_to_save": "para poder guardarse, el plan de variación de {}",
    "agent.damaged": "los ajustes del agente están dañados",
    "agent.other_kind": "contiene un {}; usa QLearningAgent.load",
    "agent.other_class": (
        "Este archivo lo guardó un {}, pero se carga como un {}, que puede aprender con otra "
        "regla. Para seguir como antes, usa {}.load."
    ),
    "agent.usual_settings": "learning_rate=, epsilon=, discount= o initial_q=",
    "agent.no_setting": "{} no tiene el ajuste {}; escribe {}",
    "agent.idle_rate": "learning_rate no tiene efecto en {}.",
    "agent.idle": "{} no tiene efecto en este agente; quítalo, o elige el agente {}",
    "agent.no_attribute": "un agente no tiene {}; escribe agent.{}",
    "agent.misnomer": "asignar agent.{} no cambiaría nada; escribe agent.{}",
    "agent.end_above_start": "el valor end de Exponential, que no puede superar a start,",
    "agent.by_visits": (
        "ByVisits es para learning_rate; dale a {} un número u otro plan de variación"
    ),
    "agent.not_a_schedule": (
        "{} debe ser un número o un plan de variación ({}), para que se pueda guardar; para usar "
        "una regla tuya, asigna agent.{} en tu bucle"
    ),
    "agent.no_learn": "{} necesita un método learn",
    "agent.pair": (
        "la observación debe ser un entero, no {}; reset() devuelve un par, así que "
        "desempaquétalo: obs, info = env.reset()"
    ),
    "agent.outside": (
        "el estado {} queda fuera de la tabla de {} estados de este agente; el agente se creó "
        "para otro lago, así que crea uno a partir de este entorno: QLearningAgent(env)"
    ),
    "agent.order": (
        "el orden es agent.update(obs, action, reward, terminated, next_obs), pero terminated es "
        "{!r} y next_obs es {!r}"
    ),
    "agent.a_thing": "un {} ({})",
    "agent.part_of": "el valor {name} de {schedule}",
    "agent.summary": "<{name}, tabla: {states} x {actions}, episodios: {episodes}>",
    # Training and sweeps
    "train.each_checkpoint": "cada punto de control",
    "sweep.needs_id": (
        "cada ejecución necesita un entorno nuevo, así que pasa su id o una función que lo cree"
    ),
    "sweep.empty_grid": "no hay nada que ejecutar: una lista de grid está vacía",
    "sweep.each_key": "cada clave de grid",
    "history.mean": ", retorno medio de {:.3g} en los últimos {}",
    "history.title": "<Historial de {} episodios{}>",
    "history.log": "<Registro de {episodes} episodios{mean}>",
    "history.checkpoints": "<{count} puntos de control, hasta el episodio {episodes}>",
    "train.not_an_agent": (
        "train necesita un agente, y no {}; crea uno primero, como en QLearningAgent(env), y "
        "añade initial_q= para partir de una tabla"
    ),
    "train.env_first": "primero va el entorno: train(env, agent, episodes)",
    "train.unit": " episodios",
    "train.not_compiled": "compiled=True no es posible: {}",
    "train.could_compile": (
        "{} tiene código tuyo, así que se ejecuta como Python normal. Con compiled=True se podría "
        "compilar, y sería unas cien veces más rápido."
    ),
    "train.other_lake": (
        "este agente se creó para otro lago: su tabla es {} y este entorno necesita {}; crea uno "
        "a partir de este entorno: {}(env)"
    ),
    "obstacle.no_numba": "falta Numba; instala el extra `fast` de este paquete",
    "obstacle.broken_numba": "Numba está instalado, pero no se puede usar ({})",
    "obstacle.no_jit": "NUMBA_DISABLE_JIT está definida",
    "obstacle.own_step": "{} tiene su propio step o su propio reset",
    "obstacle.wrapper": "{} no vería los pasos",
    "obstacle.watched": "una ventana o `enrich` no verían los pasos",
    "obstacle.fickle": "el pasajero indeciso actúa fuera de P",
    "obstacle.generator": "el generador del entorno no es del tipo predeterminado de NumPy",
    "obstacle.not_ours": "{} no es una subclase de QLearningAgent ni de otro de nuestros agentes",
    "obstacle.not_finite": "la tabla contiene NaN o inf",
    "obstacle.offset": "los estados o las acciones del agente no se cuentan desde 0",
    "obstacle.schedule": "uno de los planes de variación no es de los nuestros, o está modificado",
    "obstacle.changed": (
        "{kind} tiene un `{name}` propio o modificado, que el código compilado se saltaría; usa "
        "compiled=False"
    ),
    "obstacle.agent_generator": "el generador del agente no es del tipo con el que se creó",
    "obstacle.uneven": "unas pocas acciones de P tienen muchos más resultados que las demás",
    "sweep.success": ", éxito del {:.1%} (de {:.1%} a {:.1%})",
    "sweep.return": ", retorno de {:.3g} (de {:.3g} a {:.3g})",
    "sweep.line_failed": "{}; fallidas: {}, con {}",
    "sweep.each_seed": "cada semilla",
    "sweep.no_seeds": "no hay nada que ejecutar: seeds está vacío",
    "sweep.workers": "workers no tiene efecto junto con executor; quita uno de los dos",
    "sweep.unit": " ejecuciones",
    "sweep.failed": "Ejecuciones fallidas: {} de {}. La primera falló con {}",
    "sweep.busy": "Otro barrido está trabajando en {}, así que este va a {}",
    "sweep.earlier": (
        "Este es un estudio nuevo, porque {reason}. El estudio anterior de {folder} está ahora en "
        "{place}"
    ),
    "sweep.cancelled": "el barrido se detuvo",
    "train.busy": "Otra ejecución está trabajando en {}, así que esta va a {}",
    "train.earlier": "La ejecución anterior de {} está ahora en {}",
    "train.nothing_to_resume": (
        "no hay ningún {} que reanudar en {}; indica con --out la carpeta de esa ejecución"
    ),
    "train.resume_flag": (
        "{} no tiene efecto, porque --resume continúa con el entorno, los ajustes y la semilla "
        "guardados; quítalo, o empieza una ejecución nueva"
    ),
    "train.cannot_make": "no se puede crear su entorno; nómbralo con --env, o usa Python",
    "train.interrupted": (
        "Se detuvo tras {} episodios, y se guardó. Para seguir: frozenq train --resume "
        '--language es --out "{}"'
    ),
    "train.surplus": "Las filas de las que el agente guardado no había aprendido están ahora en {}",
    "train.lacking": (
        "Al registro le faltan las filas de {} episodios de los que el agente ha aprendido"
    ),
    "train.spare": "{}. El agente se guardó como {}",
    "run.bad_name": "q debe ser el nombre de una variable, como Q o agent.table, no {!r}",
    "run.no_ipython": 'un cuaderno necesita IPython; pip install "gym-frozenq[notebook]"',
    "run.bad_notebook": (
        "esto no es un cuaderno de Jupyter de formato 4; guárdalo otra vez desde Jupyter"
    ),
    "train.return": "retorno {:.2f}",
    "train.numba_failed": (
        "Numba falló ({error}), así que el entrenamiento se ejecuta como Python normal. Es más "
        "lento, y da los mismos resultados."
    ),
    "train.undone": (
        "El código compilado encontró un problema ({error}), así que el entrenamiento sigue como "
        "Python normal desde el episodio {episode}."
    ),
    "train.no_figures": (
        "el entrenamiento sigue sin las cifras de la política voraz, porque dependen de {name}, "
        "que no podemos examinar; para obtenerlas, llama después a evaluate con live=True"
    ),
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
        "tiene el archivo abierto, ciérralo allí. Para terminar: frozenq train --resume --language "
        'es --out "{out}"'
    ),
    "values.solution": "Solución con γ = {discount:g}: el valor y la mejor acción de cada estado",
    "values.round": "Ronda {number} con γ = {discount:g}: los valores cambiaron hasta {change:.3g}",
    "values.rounds": "{name}: pide la siguiente ronda con next(), o todas con list() o for",
    "values.state": "estado",
    "values.action": "acción",
    "values.more": "… {shown} de {count} estados. Todos están en .v, .q y .policy.",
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
    "sweep.runs": "{}: {} ejecuciones",
    "sweep.defaults": "ajustes por defecto",
    "study.changed": "ha cambiado lo siguiente: {parts}",
    "study.unproved": "no se puede demostrar que lo siguiente sea igual que antes: {parts}",
    "study.opaque": (
        "Este estudio depende de {name}, que no se puede comparar entre llamadas. Ninguna llamada "
        "posterior podrá reutilizar sus ejecuciones, pero read_sweep las abre"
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
        "un estudio de la versión 0.2.0 solo tiene sus ajustes en este archivo, que falta; vuelve "
        "a ponerlo"
    ),
    "study.no_header": (
        "ninguna fila nombra la columna seed y, a su derecha, steps; deja las columnas como estaban"
    ),
    "study.same_settings": (
        "dos ejecuciones distintas tienen la semilla {seed} y los mismos ajustes; deja la columna "
        "de cada ajuste a la izquierda de seed"
    ),
    "study.ties": (
        "{path} no sigue el orden de sus ejecuciones, y algunas tienen cifras iguales. Las curvas "
        "y las tablas de esas ejecuciones pueden estar intercambiadas"
    ),
    # Words that are recognised in users' files, whatever the current language is
    "words.map": "mapa",
    "words.state": "estado estados",
    "words.policy": "política politica acción accion acciones",
    "words.values": "valor valores",
    "words.ending": "agujero meta",
    "words.everyday": "la el de con tras mi tabla final episodios lago",
    "words.policy_variable": "politica",
    "words.value_variable": "valor",
    "words.true": "verdadero",
    "words.false": "falso",
}
