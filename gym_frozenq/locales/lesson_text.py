"""The words of the lab and of the window."""

EN = {
    # The window
    "window.no_screen": "there is no screen for a window; `frozenq train` writes GIFs instead",
    "window.editing": "Click a cell to change its tile    Right click for ice",
    # Tiles, and why a lake cannot be edited
    "tile.F": "Ice",
    "tile.H": "Hole",
    "tile.W": "Wall",
    "tile.T": "Thin ice",
    "tile.G": "Goal",
    "tile.S": "Start",
    "edit.last_start": "This is the only start. Put another start on the lake first.",
    "edit.last_goal": "This is the only goal. Put another goal on the lake first.",
    "edit.no_lake": (
        "Tiles and the slip can be changed only on a FrozenLake with a start and a goal."
    ),
    "edit.own_class": (
        "The tiles and the slip cannot be changed, because {} has code of its own that an edit "
        "could break. To edit, use a plain lake inside a wrapper."
    ),
    "edit.own_p": (
        "The tiles and the slip cannot be changed, because an edit would undo your changes to P."
    ),
    "edit.own_starts": (
        "The tiles and the slip cannot be changed, because an edit would undo your changes to "
        "initial_state_distrib. To edit, mark each start with S on the map."
    ),
    "lab.shared.writes": (
        "The lab plays on your env itself, so that {0} goes on writing its files. It never edits "
        "your env. To change tiles or the slip, pass the env without {0}."
    ),
    "lab.shared.refuses": (
        "The lab plays on your env itself, because it cannot be copied. It never edits your env. "
        "To change tiles or the slip, pass it without the wrapper that holds a file, a lock or the"
        " like."
    ),
    "lab.shared.differs": (
        "The lab plays on your env itself, because a copy would behave differently. It never edits"
        " your env. To change tiles or the slip, let each wrapper read self.env, and not a "
        "variable outside it."
    ),
    # The lab's algorithms
    "algorithm.own": "{} (yours)",
    "algorithm.q-learning": "Q-learning",
    "algorithm.sarsa": "SARSA",
    "algorithm.expected-sarsa": "Expected SARSA",
    "algorithm.double-q": "Double Q-learning",
    "algorithm.monte-carlo": "Monte Carlo",
    "algorithm.n-step-sarsa": "n-step SARSA",
    "algorithm.sarsa-lambda": "SARSA(λ)",
    "algorithm.dyna-q": "Dyna-Q",
    "algorithm.model-based": "Model-based",
    "algorithm.random": "Random",
    "algorithm.value-iteration": "Value iteration",
    "algorithm.policy-iteration": "Policy iteration",
    # The lab's buttons and sliders
    "lab.run": "Run",
    "lab.pause": "Pause",
    "lab.one_step": "One step",
    "lab.one_round": "One round",
    "lab.skip_steps": "Skip {} episodes",
    "lab.skip_rounds": "Skip {} rounds",
    "lab.speed": "Speed",
    "lab.learning_rate": "α learning rate",
    "lab.epsilon": "ε exploration",
    "lab.discount": "γ discount",
    "lab.slip": "Slip",
    "lab.steps_a_second": "{} steps/s",
    "lab.rounds_a_second": "{} rounds/s",
    "lab.by_visits": "falls with visits",
    "lab.by_episodes": "on a schedule",
    "lab.not_used": "not used here",
    "lab.cannot_change": "cannot be changed",
    # What the lab tells
    "lab.round": "{}, round {}",
    "lab.settled": "Planning has finished, after {} rounds. Change the lake or γ to plan again.",
    "lab.planning_again": "The lake has changed, so planning starts again from round 1.",
    "lab.relearning": (
        "The lake has changed. The agent keeps its values, but its visits and its schedules start "
        "again, so that it can relearn."
    ),
    "lab.kept": "The agent from before is in .earlier_agents[{}].",
    "lab.new_agent": "A new agent starts, with the same settings.",
    "lab.as_passed": "A copy of your agent starts, as it was when you passed it.",
    "lab.agent_waits": "The agent of {} is kept. Choose it in the menu to go on with it.",
    "lab.cannot_renew": (
        "The lab can neither copy nor make a {}. To start again, make a new agent and a new lab."
    ),
    "lab.nobody_walks": (
        "Nobody walks during planning. To walk, choose an algorithm such as Q-learning."
    ),
    "lab.unused": "This algorithm does not use the setting “{}”.",
    "lab.success": "is the greedy policy's exact success.",
    "lab.success_sampled": "is the greedy policy's success, sampled and not exact.",
    "lab.return": "is the greedy policy's exact mean return.",
    "lab.return_sampled": "is the greedy policy's mean return, sampled and not exact.",
    "lab.ceiling": "The best possible is {}.",
    "lab.returns": "Its mean return is {}, and the best is {}.",
    "lab.no_model": (
        "This env does not list its transitions in P, so there is no curve and there are no "
        "findings."
    ),
    "lab.still": "A still picture of the lab. Run the cell to use it.",
    # The lab's errors
    "lab.needs_extra": (
        'the lab needs the extra notebook; in a copy of the project, run: pip install ".[notebook]"'
    ),
    "lab.no_agent": (
        "the lab needs an agent with get_action, update and decay_epsilon, and a {} is none; to "
        "start from a table, pass QLearningAgent(env, initial_q=table)"
    ),
    "lab.other_table": (
        "this agent was made for another lake: its table is {} and this env needs {}; make one "
        "from this env: {}(env)"
    ),
    # The cell that a person points at
    "cell.state": "State {}",
    "cell.place": "row {}, column {}",
    "cell.no_action": "No action is chosen here.",
    "cell.value": "Its value V is {}.",
    "cell.optimal": "The optimal value is {} for γ = {:g}.",
    "cell.goal": "goal",
    "cell.hole": "hole",
    "cell.ends": "the end",
    # The words that the lab's page takes as they are
    "page.title": "FrozenQ lab",
    "page.again": "Start again",
    "page.algorithm": "Algorithm",
    "page.view": "View",
    "page.lake": "The lake",
    "page.picture": "The lake, with what has been learnt",
    "page.keys": (
        "Keys: the arrows walk, and Shift with an arrow points at a cell. On the lake, Enter "
        "changes that cell and Space runs or pauses."
    ),
    "page.tiles": "A click makes",
    "page.walk": "Walk",
    "page.restore": "Restore the lake",
    "page.release": "Back to the schedule",
    "page.curve": "The curve of the greedy policy's score",
    "page.ceiling": "best possible",
    "page.edit": "lake changed",
    "page.action": "Action",
    "page.visits": "Visits",
    "page.optimal": "Optimal",
    "page.leads_to": "Where it leads",
    "page.findings": "Findings",
    "page.no_findings": "There is nothing to report.",
    "page.error": "The lab has paused because of this error:",
    "page.printed": "Printed output",
    "page.busy": (
        "The lab is waiting for Python, which may be running a cell. After a restart, run this "
        "cell again."
    ),
}

ES = {
    # The window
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
        "cambio podría estropear. Para editar, usa un lago normal dentro de un wrapper."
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
        "Para cambiar las casillas o el resbalón, pásalo sin el wrapper que guarda un archivo, un "
        "cerrojo o algo parecido."
    ),
    "lab.shared.differs": (
        "El laboratorio usa tu propio entorno, porque una copia se comportaría de otra forma, y "
        "nunca lo modifica. Para cambiar las casillas o el resbalón, haz que cada wrapper lea "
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
    # The cell that a person points at
    "cell.state": "Estado {}",
    "cell.place": "fila {}, columna {}",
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
    "page.ceiling": "máximo posible",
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
}
