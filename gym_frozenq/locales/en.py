"""The text in English."""

TEXT = {
    # Actions
    "action.left": "Left",
    "action.down": "Down",
    "action.right": "Right",
    "action.up": "Up",
    "action.west": "West",
    "action.south": "South",
    "action.east": "East",
    "action.north": "North",
    "action.pickup": "Pickup",
    "action.dropoff": "Dropoff",
    # The overlay
    "overlay.episode": "Episode {}",
    "overlay.step": "step {}",
    "overlay.return": "return {}",
    "overlay.wind": "wind {} {:.0%}",
    "overlay.untried": "never tried",
    "overlay.no_table": "No Q-table yet",
    "overlay.greedy": "Greedy policy",
    "overlay.policy": "The policy",
    "overlay.waiting": "passenger {} → {}",
    "overlay.riding": "passenger on board → {}",
    "step.chose": "Chose {}",
    "step.moved": "moved {}",
    "step.slipped": "slipped {}",
    "step.blown": "blown {}",
    "step.stayed": "stayed put",
    "step.jumped": "landed in state {}",
    "step.sent_back": "fell and went back to the start",
    "step.goal": "reached the goal",
    "step.hole": "fell in",
    "step.timeout": "out of time",
    "step.terminated": "the episode ended",
    "view.q": "What each action is worth",
    "view.value": "What each cell is worth",
    "view.policy": "The best action in each cell",
    "view.visits": "How often each action was tried",
    "view.error": "How far Q is from the exact answer",
    "view.values": "Values V; arrows look one step ahead",
    "view.values_error": "How far V is from the exact answer",
    "view.actions": "A policy: the action in each cell",
    "view.chances": "A policy: the chance of each action",
    "view.policy_error": "What the policy's action gives up",
    "update.waiting": "No update yet: the return G still waits for its rewards",
    "update.planned": "after 1 real and {} imagined steps",
    "update.counted": "with p from {} tries",
    "picture.too_large": (
        "{} cells of {} pixels are over the limit of {} pixels a side and {} a cell; use a "
        "smaller cell_size or a shorter map"
    ),
    "overlay.round": "round {}",
    "overlay.episodes": "after {} episodes",
    "overlay.frame": "no. {}",
    "picture.bad_scale": (
        "scale must be two numbers, the lower one first, such as (0, 1), and not {}"
    ),
    "picture.many_panels": "{} panels are over the limit of {}; draw them in several pictures",
    "picture.long_series": "this series has not ended after {} items; make it end sooner",
    "picture.many_frames": (
        "this series needs more than the {} frames that are allowed on this map; make it shorter, "
        "or skip some with every=10"
    ),
    "picture.empty_series": (
        "the series is empty; an iterator can be read only once, so make it again or make it a list"
    ),
    "picture.is_series": (
        "this is a series, and a plot shows one table; pass its last item, as in "
        "list(rounds)[-1], or give each item a label in a dict, or use animate"
    ),
    "picture.no_visits": "a bare table does not know its visits; pass the agent",
    "picture.human_rendering": (
        "the overlay opens its own window; remove HumanRendering, and make the lake with "
        'render_mode="human"'
    ),
    "picture.reset_needed": "Cannot call env.render() before calling env.reset()",
    "recording.trigger": "{} must be a function, such as lambda n: n % 100 == 0",
    "recording.prefix": (
        'name_prefix must be a plain name, without <>:"/\\|?*, not {}; choose the place with folder'
    ),
    "recording.no_frames": (
        "{} needs frames, and render_mode={} gives none here; make the env with gym.make(..., "
        'render_mode="rgb_array")'
    ),
    "recording.capped": "{} ends at the cap of {} frames; pass a larger max_frames to record more",
    "recording.alt": "A recorded episode",
    "recording.clash": "info_keywords cannot hold {}: the log has that column",
    "recording.earlier": "The earlier {} is now {}",
    "picture.walk_state": (
        "a walk starts where the env's reset puts it, so state= cannot apply; choose another "
        "start with seed="
    ),
    "picture.animation": "An animation",
    "picture.too_large_to_show": "{path} is too large to show here; open the file to see it.",
    # The window
    "window.watch": "Space pause    N one step    + faster    − slower    S skip 100 episodes",
    "window.play": "← ↓ → ↑ walk    R start again",
    "window.common": "V view    Q quit",
    "window.paused": "paused",
    "window.speed": "{} steps a second",
    "window.over": "press an arrow for the next episode",
    "window.others": "other actions: {}",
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
        "To change tiles or the slip, pass it without the wrapper that holds a file, a lock or "
        "the like."
    ),
    "lab.shared.differs": (
        "The lab plays on your env itself, because a copy would behave differently. It never "
        "edits your env. To change tiles or the slip, let each wrapper read self.env, and not a "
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
    "lab.found_after": "After episode {}: {}",
    "lab.still_is_old": (
        "This page was reloaded, so the picture that is saved with the notebook no longer follows "
        "the lab. To renew it, run a cell that shows the lab."
    ),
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
    "lab.optimal_success": (
        "The optimal policy for γ = {discount:g} gets {score}. It seeks the most discounted "
        "reward, not the most successes, and it does not know about a time limit."
    ),
    "lab.optimal_return": (
        "The optimal policy for γ = {discount:g} gets {score}. It gives later rewards less weight "
        "if γ is below 1, and it does not know about a time limit."
    ),
    "lab.not_found": "not found in your agent",
    "lab.no_attribute": (
        "The lab cannot find the setting “{setting}” in your agent. Keep it as a number in one of "
        "these attributes: {names}."
    ),
    # The cell that a person points at
    "cell.state": "State {}",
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
    "page.ceiling": "best possible now",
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
    "page.old": "before the lake changed",
    # Plots
    "plot.episode": "Episode",
    "plot.return": "Return",
    "plot.success": "Success",
    "plot.length": "Steps",
    "plot.state": "State",
    "plot.each": "each episode",
    "plot.mean": "mean of {}",
    "plot.best": "best possible",
    "plot.random": "Random",
    "plot.trained": "Trained",
    "plot.goal": "Goal",
    "plot.hole": "Hole",
    "plot.timeout": "Timeout",
    "plot.mean_return": "Mean return",
    "plot.sampled": "Sampled, not exact",
    "plot.band": "Mean over runs, with its 95% confidence band",
    "plot.q": "Q-values",
    "plot.values": "Values V",
    "plot.policy": "A policy: the chance of each action",
    "plot.value": "Value",
    "plot.distance": "Distance from the optimum",
    "plot.round": "Round",
    "plot.change": "Largest change",
    "plot.actions_changed": "Actions changed",
    "plot.exact_band": "The greedy policy, exactly: mean over runs, with its 95% band",
    "plot.final": "At the end of training: mean over runs, with its 95% interval",
    "plot.untold": (
        'these episodes do not tell which were a success; use measure="return", or have the env '
        'set info["is_success"]'
    ),
    "plot.early": "Episode (the first ones are off the scale)",
    "plot.no_episodes": "there are no episodes to plot; train first",
    "plot.no_checkpoints": "these runs have no checkpoints; pass checkpoints= to train or sweep",
    "plot.uneven_checkpoints": (
        "these runs have their checkpoints at different episodes; plot them apart"
    ),
    "plot.no_evaluation": "no run of this sweep has an evaluation to plot",
    "plot.no_history": (
        "this plot needs what train or read_log returns, and not {}; write history = train(env, "
        "agent, episodes), and pass that"
    ),
    "plot.no_rounds": "there are no rounds; an iterator can be read once, so make it a list",
    "plot.exact_is_bool": 'exact is True or False; write measure="{}", exact=True',
    "plot.off_scale": "{} (off the scale)",
    "plot.one_axes": (
        "ax must be one Matplotlib Axes, and not {}; pass one of them, as in ax=axes[0]"
    ),
    # Evaluations
    "figure.success": "Success",
    "figure.best_success": "Best possible",
    "figure.hole": "Hole",
    "figure.timeout": "Timeout",
    "figure.mean_return": "Mean return",
    "figure.best_return": "Best return",
    "figure.mean_length": "Mean length",
    "figure.random": "Random agent",
    "verdict.lake": "This policy is as good as this lake allows",
    "verdict.env": "This policy is as good as this env allows",
    "verdict.no_failure": "{:.0%} is no failure",
    "verdict.hopeless": (
        "No policy can reach the goal here, so the success says nothing about this one."
    ),
    "verdict.low_ceiling": (
        "Even the best policy almost never reaches the goal here (in {} of episodes), so the "
        "success says little about this one."
    ),
    "verdict.no_success": "This env does not tell what a success is, so judge by the return.",
    "verdict.sampled": (
        "These figures are sampled from {episodes:,} episodes and are not exact, because {cause}. "
        "Each ± is the sampling error, at 95% confidence."
    ),
    "verdict.gap": (
        "Even an optimal table can get less than the best possible, which has no discount and lets "
        "a policy count the steps left."
    ),
    # Why an answer cannot be exact
    "doubt.draws": "{} draws random numbers of its own",
    "doubt.memory": (
        "what {} returns depends on more than the state, the action and the outcome, as it does "
        "with a memory of earlier steps"
    ),
    "doubt.starts": "{} chooses the start by itself",
    "doubt.no_starts": "{} chooses the start with draws that we cannot follow",
    "doubt.fickle": "the fickle passenger of {} changes the destination outside P",
    "doubt.broken": "stepping through each transition failed in {}",
    "doubt.large": "the env has too many transitions to step {} through each of them",
    "doubt.random_policy": "{} chooses at random",
    "doubt.opaque": "a result depends on {}, which we cannot look into",
    "doubt.live": "live=True was given",
    # Observed scripts: the report, the old gym, and the check of the update
    "run.title": "frozenq report",
    "run.observing": "frozenq is observing new envs; it has seen {}",
    "run.env": "Env {}: {}. Episodes: {:,}.",
    "run.local": "{} in {}()",
    "run.given": "the q that you passed",
    "run.shown": "Showing {}",
    "run.picture": "What was learnt",
    "run.found": "Found: {}",
    "run.success": "Its policy has a success of {:.1%}, and the best possible is {:.1%}.",
    "run.success_alone": "Its policy has a success of {:.1%}.",
    "run.return": "Its mean return is {:.4g}, and the best possible is {:.4g}.",
    "run.return_alone": "Its mean return is {:.4g}.",
    "run.sampled": "This is sampled and not exact, because {}.",
    "run.nothing": (
        "No Q-table, values, policy or network was found. If the script has one, name it with --q "
        "NAME, or with q= in enrich."
    ),
    "run.no_such_name": (
        "No variable named {} held anything when we looked. Check the name, or leave it out so "
        "that we search."
    ),
    "run.nothing_given": (
        "The q that you passed never gave a table. Check it, or leave it out so that we search."
    ),
    "run.no_steps": "An env was made, but it was never stepped.",
    "run.no_env": (
        "No lake was made, so there is nothing to show. We observe FrozenLake, Taxi and "
        "CliffWalking from Gymnasium, in the main process. Make one with gymnasium.make(...), and "
        "after the call of enrich if you use that."
    ),
    "run.no_model": (
        "the env does not list its transitions in P; give it a P[state][action] to have it judged"
    ),
    "run.problem": "What was learnt could not be used in full: {}",
    "run.failure": "We had to stop looking at this env, and the script went on. The cause was {}",
    "run.retired": (
        "The script made too many envs for us to judge this one. To have it judged, make each env "
        "once and reset it."
    ),
    "run.more": "{} more envs are in report.json.",
    "run.files": "The files are in {}",
    "run.write_error": "Some files are missing: {}",
    "old.notice": (
        "The old gym is not installed, so this script gets Gymnasium in its place. To make that "
        "permanent, write: import gymnasium as gym"
    ),
    "old.replace": "Line {line} of {file} is written for the old gym. Replace",
    "old.with": "with",
    "update.is": "Your update is {} with {} and γ = {}.",
    "update.nearly": "Your update would be {} with {} and γ = {}, but it has a fault.",
    "update.constant": "α = {}",
    "update.falling": "an α that falls from about {} to {}",
    "update.by_visits": "an α that falls with each entry's visits, from about {} to {},",
    "update.always_greedy": (
        "Each next action that we saw was the best one, so SARSA would give the same numbers."
    ),
    "update.step_reward": "Your code adds {} to the reward of each ordinary step.",
    "update.bump_reward": "Your code adds {} to the reward of a step that stays in place.",
    "update.hole_reward": "Your code adds {} to the reward for falling into a hole.",
    "update.goal_reward": "Your code adds {} to the reward for reaching the goal.",
    "update.yours": "  Yours: {}",
    "update.right": "  Right: {}",
    "update.unknown": "We cannot tell which update this is, because {}.",
    "update.unchanged": "The table did not change here, so there is no update to check.",
    "update.unread": "we never saw the table change from one single step to the next",
    "update.thin": "the table changed too little to be sure",
    "update.bulk": (
        "several entries change in one step, as they do with traces, planning or vector envs"
    ),
    "update.at_ends": (
        "several entries change when an episode ends, as they do in Monte Carlo methods"
    ),
    "update.elsewhere": (
        "other entries change than that of the latest step, as they do in n-step methods, or when "
        "another env trains the table"
    ),
    "update.no_fit": "it fits none of the rules that we know. That does not mean that it is wrong",
    "fault.subtracted_twice": (
        "Q[s, a] is subtracted twice, so the values settle at half of what they should be, or less."
    ),
    "fault.discount_bracket": (
        "γ is around the wrong bracket. It multiplies Q[s, a] too, so nothing is discounted."
    ),
    "fault.discounted_reward": (
        "γ is around the wrong bracket. It multiplies the reward too, and should multiply only the"
        " future."
    ),
    "fault.not_subtracted": "Q[s, a] is never subtracted, so the values grow without end.",
    "fault.whole_table_max": (
        "The maximum is taken over the whole table, and not over the next state's row."
    ),
    "fault.current_row_max": (
        "The maximum is taken over the current state's row, and not over the next state's."
    ),
    "fault.same_action": (
        "The future is the next state's value for the same action. It should be the maximum over "
        "all of that state's actions."
    ),
    "fault.assigned": (
        "The change replaces the old value, and it should be added to it. Write += and not =."
    ),
    "fault.argmax": (
        "The future is argmax, which is the number of the best action. It should be max, which is "
        "that action's value."
    ),
    "fault.next_state_updated": (
        "The next state's entry is updated. Update the state that you left, and only then move on "
        "to the next."
    ),
    "fault.state_not_advanced": (
        "The state is never advanced, so every update goes to the row of the start. Set it to the "
        "next state after each update."
    ),
    "fault.integer_table": (
        "The table holds integers, so each update is cut to a whole number, and a small one is "
        "lost."
    ),
    "fault.future_after_end": (
        "A future is counted after the episode has terminated. The rows of those states are not 0,"
        " so holes and the goal get a value that they never earn."
    ),
    "fault.future_dropped_at_timeout": (
        "The future is dropped when the time runs out, although that state is as good as ever. "
        "Drop it only on terminated, and not on truncated."
    ),
    # Findings: the evidence, and then the remedy
    "finding.state": "state {}",
    "finding.states": "states {}",
    "finding.none": "No problem was found.",
    "finding.none_sampled": (
        "No problem was found, but only a few checks could run, because {reason}."
    ),
    "unreachable": "No path leads from the start to the goal",
    "unreachable.remedy": "change some holes or walls to ice (F)",
    "out_of_reach": (
        "The time limit of {limit} steps puts the goal out of reach, as it is {steps} steps away"
    ),
    "out_of_reach.remedy": "make the env with max_episode_steps={fitting}",
    "time_limit": (
        "The time limit of {limit} steps caps success at {capped:.0%}, where this lake allows "
        "{allowed:.0%} with more time"
    ),
    "time_limit.remedy": "make the env with max_episode_steps={fitting}",
    "low_ceiling": (
        "Even the best policy almost never reaches the goal here (in {ceiling} of episodes), so "
        "there is next to nothing to learn from"
    ),
    "low_ceiling.remedy": "use a map with fewer holes, or ice that slips less",
    "rewards": (
        "With these rewards and a discount of {discount:g}, even the optimal policy reaches the "
        "goal in only {reference:.0%} of episodes, where {allowed:.0%} is possible for a policy "
        "that aims only at the goal"
    ),
    "rewards.remedy": (
        "make the goal pay more, or falling in cost more than walking on, or raise the discount"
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
    "integer_table": (
        "The table holds integers (dtype {dtype}), so each update is cut to a whole number, and a "
        "small one is lost"
    ),
    "integer_table.remedy": (
        "make it with floats, such as np.zeros((n_states, n_actions)), and train again"
    ),
    "zero_table": (
        "The table is all zeros, so argmax picks action 0{walk}. No reward was ever seen, or the "
        "update never wrote one into this table"
    ),
    "zero_table.walk": " and walks {} forever",
    "zero_table.remedy": (
        "break ties at random, start the table at the goal's reward, or explore for longer"
    ),
    "misplaced": (
        "Every value that decides an action is 0, but {cells}, where no action is ever chosen, "
        "holds {value:.3g}. The likely causes are an update that writes to the next state's row, "
        "and a table from another map"
    ),
    "misplaced.remedy": "check that the update writes to Q[state, action], and check the map",
    "no_reward": (
        "No step into the goal has learnt a value. The likely cause is that the goal was never "
        "reached"
    ),
    "no_reward.remedy": "train for more episodes, with a table that starts at the goal's reward",
    "wall": (
        "The policy stays for ever in {cells}, as when it pushes at a wall, in {share:.0%} of "
        "episodes"
    ),
    "cycle": "The policy cycles for ever through {cells}, in {share:.0%} of episodes",
    "stuck.unspread": (
        "All the values there are still 0, because the reward has not spread that far yet"
    ),
    "stuck.loop": ", and end your loop on truncated too",
    "stuck.many": (
        "The policy gets stuck for ever in {share:.0%} of episodes. That happens in several "
        "places, most often in {cells}"
    ),
    "stuck.likely": "The likely cause is that learning is not finished",
    "stuck.faulty.remedy": "correct the update first, and then run the script again",
    "stuck.remedy": "train for more episodes{loop}",
    "stuck.tied.remedy": "break the ties that a discount of 1 makes{loop}",
    "undiscounted": (
        "A discount of 1 has tied the safe moves: {count} actions in {cells} are all worth "
        "{value:.2f}, so a detour looks as good as the way to the goal"
    ),
    "undiscounted.likely": (
        "{count} actions in {cells} are all worth {value:.2f}, the same as what comes after them, "
        "so a detour looks as good as the way to the goal. The likely cause is a discount of 1"
    ),
    "undiscounted.remedy": "use a discount below 1, such as 0.95",
    "bellman": (
        "These values do not satisfy the Bellman equation: the step into the goal from {cells} is "
        "worth {value:.2f}, where the equation gives {right:.2f}. The likely causes are too few "
        "updates, rewards that your loop changes, and a wrong update"
    ),
    "bellman.remedy": (
        "if more training does not move it, check that the update is Q + alpha * (r + gamma * max "
        "Q' - Q), since subtracting Q twice halves each value"
    ),
    "impossible_value": (
        "There is a value of {value:.3g} in {cells}, which no episode here can earn. The likely "
        "causes are a high starting value that has not worn off, rewards that your loop changes, "
        "and a wrong update"
    ),
    "impossible_value.remedy": (
        "keep the learning rate and the discount from 0 to 1, and add no future value after "
        "terminated"
    ),
    "exploring": (
        "This policy acts at random some of the time, and that holds it at {got}. Always taking "
        "its likeliest action would give {greedy}"
    ),
    "exploring.remedy": "to judge what was learnt, pass policy.argmax(axis=1)",
    "unfinished": (
        "The policy has {got}, where {best} is possible. Its costliest choice is in {cells}. The "
        "likely cause is that learning is not finished"
    ),
    "unfinished.remedy": (
        "train for more episodes, with a learning rate that falls and a discount near 0.99"
    ),
    "score.success": "a success of {:.0%}",
    "score.return": "a mean return of {:.3g}",
    "no_model": (
        "The policy has {got} in sampled episodes. It cannot be compared with the optimal one, "
        "because {reason}"
    ),
    "no_model.remedy": "for a full diagnosis, pass the env without that part",
    # The commands
    "wrote": "Wrote {}",
    "watch.after": "After {:,} episodes:",
    "train.exact": "Trained for {:,} episodes. These figures are exact, not sampled.",
    "train.sampled": "Trained for {:,} episodes.",
    "train.files": "In {}: {}",
    "show.lake": "Lake: {}",
    "show.env": "Env: {}",
    "show.slippery": "slippery",
    "show.firm": "not slippery",
    "show.steps": "{} steps",
    "show.unlimited": "unlimited steps",
    "show.starts": "starts in {}",
    "show.given": "as given",
    "show.told": "as the file says",
    "show.assumed": "assumed from the table's size; for another, use --env, --map or --no-slippery",
    "show.ice_assumed": (
        "the file does not say whether the ice slips, so slippery is assumed; to change that, use "
        "--no-slippery"
    ),
    "show.try_firm": (
        "This does far better on firm ice, with a success of {:.1%}. If it was learnt there, add "
        "--no-slippery."
    ),
    "show.try_slippery": (
        "This does far better on slippery ice, with a success of {:.1%}. If it was learnt there, "
        "add --slippery."
    ),
    "show.other_map": (
        "The table has values in this map's holes and none on some of its ice, so it may be for "
        "another map. Give that with --map."
    ),
    "show.holds.q": "The file holds Q-values.",
    "show.holds.values": "The file holds values V, which act by looking one step ahead.",
    "show.holds.actions": "The file holds a policy, with one action for each state.",
    "show.holds.chances": "The file holds a stochastic policy, with a chance for each action.",
    "show.discount.given": "γ = {:g}, as given.",
    "show.discount.told": "γ = {:g}, as the file says.",
    "show.discount.default": "γ = {:g} is assumed; for another, use --discount.",
    "train.near": "It stopped because the value of its policy is within 5% of the optimum.",
    "train.flat": "It stopped because the value of its policy is no longer rising.",
    "train.cap": "It stopped at the cap of {} times the usual budget. To go on, add --resume.",
    "train.advice": (
        "The policy's value (its discounted return) is {:.3g}, where {:.3g} is possible. Try "
        "--agent model-based, which plans on the outcomes that it counts and learns most lakes "
        "sooner."
    ),
    "sweep.stopped": "Stopped. The finished runs are in {}, and the same command runs the rest.",
    "show.cannot_make": "the env that it names cannot be made; give it with --env or --map",
    "show.unknown_env": "{!r} is not FrozenLake, CliffWalking or Taxi",
    "show.no_fit": "{} (if it is for another env, give that with --env or --map)",
    "command.error": "error",
    "command.warning": "warning",
    "command.twice": (
        "{} is given twice, and it can have only one value; to compare both, run the command twice"
    ),
    "command.stopped": "Stopped.",
    "command.no_script": "there is no script {}; give the path of a Python file or a notebook",
    # Checks of arguments
    "check.number": "{} must be a number from {:g} to {:g}, not {}",
    "check.finite": "{} must be a finite number, not {}",
    "check.integer": "{} must be an integer from {} to {}, not {}",
    "check.integer_from": "{} must be an integer of {} or more, not {}",
    "check.one_of": "{} must be one of {}, not {}",
    # The ids
    "idea.4x4": "Gymnasium's slippery 4x4 lake",
    "idea.8x8": "Gymnasium's slippery 8x8 lake",
    "idea.classroom": "A first lake, with no slipping",
    "idea.random": "A lake to explore, on a map drawn from map_seed",
    "idea.windy": "Gusts blow toward the holes, so the best first move is upwind",
    "idea.thin_ice": "The discount decides between a short risky way and a long safe one",
    "idea.cliff": "Each step costs; Q-learning walks along the edge, and SARSA keeps away",
    "idea.maze": "The textbook's maze, where planning saves many episodes",
    # Grading
    "grade.column.file": "file",
    "grade.column.holds": "holds",
    "grade.column.success": "success",
    "grade.column.share": "share_of_optimum",
    "grade.column.findings": "findings",
    "grade.column.notes": "notes",
    "grade.column.error": "error",
    "grade.column.mean_return": "mean_return",
    "grade.column.value": "value",
    "grade.column.best_success": "best_success",
    "grade.column.best_value": "best_value",
    "grade.holds.agent": "agent",
    "grade.holds.q": "Q-table",
    "grade.holds.values": "values V",
    "grade.holds.actions": "policy",
    "grade.holds.chances": "stochastic policy",
    "grade.no_files": (
        "there are no files to grade in {}; give the path of the students' files or of their folder"
    ),
    "grade.link": (
        "it is a link, and links inside a folder are not followed; to grade it, name it in the "
        "command"
    ),
    "grade.other_work": "it is code, a document, a picture or a log, so it was not opened",
    "grade.archive": "it is an archive, so it was not opened; unpack it, and grade again",
    "grade.not_a_file": "it is not an ordinary file, or it is a folder that cannot be opened",
    "grade.note.other_env": "The file says that it was learnt on another env, with {}.",
    "grade.note.other_size": "It has the size of {}.",
    "grade.note.discount": "It was learnt with γ = {:g}, and is graded with γ = {:g}.",
    "grade.note.other_map": (
        "It has values in this map's holes and none on some of its ice, so it may be for another "
        "map."
    ),
    "grade.noted.other_map": (
        "Files that seem to be for another map: {}. If the task was on that map, give it with "
        "--map."
    ),
    "grade.given": "as given by {}",
    "grade.empty_folder": "this folder is empty, so there is nothing to grade",
    "grade.note.firm": "It does far better on firm ice, with a success of {:.1%}.",
    "grade.noted.other_env": (
        "Files that say they were learnt on another env: {}. See their notes, and check the env "
        "above."
    ),
    "grade.noted.other_size": (
        "Files that have the size of another env: {}. If the task was on that env, give it with "
        "--env."
    ),
    "grade.noted.discount": (
        "Files that were learnt with another γ: {}. If the task set that γ, give it with "
        "--discount."
    ),
    "grade.noted.firm": (
        "Files that do far better on firm ice: {}. If the task was on firm ice, add --no-slippery."
    ),
    "grade.default_env": "the default, since no env was given; for another, use --env or --map",
    "grade.scale": (
        "A value of {:.4g} is 0% of the optimum, and a value of {:.4g} is 100%. Values are "
        "discounted, so a file with 100% can have less than the best possible success, which has "
        "no discount and lets a policy count the steps left."
    ),
    "grade.no_scale": (
        "No share of the optimum is given, because this env has no exact optimum that is better "
        "than acting at random."
    ),
    "grade.counts": (
        "Files graded: {}. Could not be graded: {}. Code, documents and other files: {}."
    ),
    "grade.shares": (
        "The share of the optimum is {:.1%} at the lowest, {:.1%} at the median and {:.1%} at the "
        "highest."
    ),
    "grade.failed": "These files could not be graded:",
    "grade.earlier": "The earlier {} is now {}.",
    "grade.comma": (
        "It has decimal commas, and semicolons between its columns. For decimal points, add "
        "--decimal point."
    ),
    "grade.decimal_mark": ".",
    # Files, and what the operating system says of them
    "file.place": "line {}, column {}",
    "os.ENOENT": "No such file or directory",
    "os.EACCES": "Permission denied",
    "os.EPERM": "Operation not permitted",
    "os.EISDIR": "Is a directory",
    "os.ENOTDIR": "Not a directory",
    "os.EEXIST": "File exists",
    "os.ENOSPC": "No space left on device",
    "os.EDQUOT": "Disk quota exceeded",
    "os.EFBIG": "File too large",
    "os.EROFS": "Read-only file system",
    "os.ENAMETOOLONG": "File name too long",
    "os.ELOOP": "Too many levels of symbolic links",
    "os.EMFILE": "Too many open files",
    "os.EINVAL": "Invalid argument",
    "os.EIO": "Input/output error",
    # The help of the commands
    "help.frozenq": "Q-learning on FrozenLake, drawn on the ice.",
    "help.usage": "usage: ",
    "help.see": "{}; see `{} --help`",
    "help.group.commands": "commands",
    "help.group.options": "options",
    "help.group.env": "the env",
    "help.group.agent": "the agent",
    "help.help": "show this help and exit",
    "help.version": "show the version and exit",
    "help.language": "the language of all text: en (English, the default) or es (Spanish)",
    "help.train": "train an agent, and write it with its log, GIFs and curves",
    "help.show": "draw and judge a saved agent, table or policy",
    "help.grade": "judge many students' files on one env, and write a spreadsheet",
    "help.run": "run a script or notebook unchanged; draw, judge and check what it learns",
    "help.watch": "watch an agent learn in a window",
    "help.play": "walk the lake yourself while Q learns",
    "help.sweep": "train on many seeds; a flag given several values compares them",
    "help.list": "list the lakes",
    "help.env": (
        "an id from `frozenq list`, one of Gymnasium's such as Taxi-v4, or module:YourEnv-v0"
    ),
    "help.map": "a map as text, CSV or JSON",
    "help.slippery": "whether moves slip; on a --map they do by default",
    "help.success_rate": "on slippery ice, the chance of the chosen move",
    "help.rewards": "the rewards for the goal, a hole and any other step; by default 1 0 0",
    "help.wind": "where the wind blows to: left, down, right or up",
    "help.wind_strength": "the chance of a gust",
    "help.break_chance": "the chance that a T tile breaks",
    "help.map_seed": "which map a random lake has",
    "help.max_steps": "the time limit, in steps",
    "help.agent": "{}; by default the first",
    "help.setting.learning_rate": "the step size; by default it falls with visits",
    "help.setting.epsilon": "the chance of a random action; by default it falls",
    "help.setting.temperature": (
        "explores by Boltzmann's rule, and then epsilon is 0 unless you give it"
    ),
    "help.setting.discount": "how much a reward one step later is worth; by default 0.99",
    "help.setting.initial_q": (
        "the number that the table starts from; by default a lake's highest reward, or 0"
    ),
    "help.setting.n": "how many rewards an update waits for; by default 3",
    "help.setting.trace_decay": "how slowly a trace fades; by default 0.5",
    "help.setting.planning_steps": "how many imagined steps follow each real one; by default 5",
    "help.view": "what the pictures show: q (the default), value, policy, visits or error",
    "help.theme": "the pictures' background; by default dark, but light in a PDF or an SVG",
    "help.json": "print the result as JSON",
    "help.seed": "the same seed gives the same run",
    "help.holds": "what a file holds if it could be a policy or values",
    "help.train.episodes": "how many; by default, until it has learnt or stops improving",
    "help.train.seed": "the same seed gives the same run; by default 0",
    "help.train.out": (
        "where the files go; by default %(default)s; an earlier run moves to run-1 inside it"
    ),
    "help.train.resume": "go on with the run in --out",
    "help.show.file": "a saved agent, a table, a policy or values",
    "help.show.png": "write a picture: .png, .jpg or .webp, or .pdf or .svg for print",
    "help.show.gif": "write a greedy episode; a name that ends in .mp4 makes a video",
    "help.show.discount": "by default the file's own, or else 0.99",
    "help.grade.paths": "the students' files, or folders that hold them",
    "help.grade.out": "the spreadsheet to write; by default %(default)s",
    "help.grade.discount": "the discount by which every file is graded; by default 0.99",
    "help.grade.decimal": (
        "the decimal mark of your spreadsheet; by default point, or comma in Spanish"
    ),
    "help.run.q": "the script's variable to draw; by default we look for it",
    "help.run.out": "where the files go; by default {}/ and the script's name",
    "help.run.gif": "a folder for the pictures; without --out, for all files",
    "help.run.log": "the log; by default monitor.csv in each env's folder",
    "help.run.script": "a .py or .ipynb file",
    "help.run.arguments": "the script's own arguments",
    "help.sweep.episodes": "how many in each run; by default, enough for the largest lake",
    "help.sweep.seeds": "how many seeds, counted from 0; by default %(default)s",
    "help.sweep.checkpoints": "plot the greedy policy's figures at N moments of each run",
    "help.sweep.workers": "run in N processes; by default, on all cores",
    "help.sweep.out": "a folder for sweep.csv, sweep.png and each run; by default %(default)s",
    "help.name.file": "FILE",
    "help.name.folder": "DIR",
    "help.name.path": "PATH",
    "help.name.name": "NAME",
    "help.name.kind": "KIND",
    "help.name.view": "VIEW",
    "help.name.direction": "TO",
    "help.name.rewards": "GOAL HOLE STEP",
    "help.name.command": "COMMAND",
    "help.name.arguments": "ARGUMENTS",
    # The errors of argparse, which are recognised by their English text
    "argparse.argument": "argument {}: {}",
    "argparse.required": "the following arguments are required: {}",
    "argparse.unrecognized": "unrecognized arguments: {}",
    "argparse.choice": "invalid choice: {} (choose from {})",
    "argparse.int": "invalid int value: {}",
    "argparse.float": "invalid float value: {}",
    "argparse.one": "expected one argument",
    "argparse.some": "expected at least one argument",
    "argparse.several": "expected {} arguments",
    "argparse.clash": "not allowed with argument {}",
    "argparse.ambiguous": "ambiguous option: {} could match {}",
    "argparse.ignored": "ignored explicit argument {}",
    # Maps and lakes
    "map.too_large": (
        "the map is over the limit of {:,} cells, because it has {:,} rows of {:,}; use a smaller "
        "one"
    ),
    "map.several": (
        "it holds {} maps, each with a start and a goal; keep one or, if they are one map, take "
        "out the lines between its rows"
    ),
    "map.empty_cell": "row {}, column {} of the map is empty; write F for ice",
    "map.unknown_letter": "row {}, column {} of the map has the unknown letter {!r}; use {}",
    "map.ragged": (
        "row {} of the map has {} tiles but row {} has {}; make every row the same length"
    ),
    "map.lacks": "the map has no {}; put the letter {} on one of its {} x {} tiles",
    "map.side_by_side": (
        "a line holds several rows, as two maps side by side do; write one map, with one row on "
        "each line"
    ),
    "map.not_rows": "desc must be rows of letters, not {}",
    "map.list_of_maps": "this is a list of several maps; give one map, as a list of its rows",
    "lake.rewards": "reward_schedule must be three numbers (goal, hole, frozen), not {!r}",
    "lake.needs.slip": "slippery ice",
    "lake.needs.thin_ice": "a T on the map",
    "map.size_twice": "give either size, for a square map, or rows and cols, but not both",
    "map.too_small": "a 1 x 1 map has no room for a start and a goal; ask for a larger one",
    "map.file_too_large": "the map is over the limit of {:,} cells; use a smaller one",
    "file.not_json": "it is not valid JSON",
    "map.json_key": 'put the map\'s rows in a list, alone or under the key "desc"',
    "map.blank_edge": (
        "the ice is left blank, so an empty {} at the edge could be ice or a margin; write F in "
        "every cell of ice"
    ),
    "map.empty": "the map is empty; give rows of letters, such as ['SF', 'HG']",
    "map.tile.S": "start",
    "map.tile.F": "frozen",
    "map.tile.H": "hole",
    "map.tile.G": "goal",
    "map.tile.T": "thin ice",
    "map.tile.W": "wall",
    "lake.needs.wind": "a wind",
    "word.row": "row",
    "word.column": "column",
    # Envs
    "env.unknown": "there is no env {}; `frozenq list` shows our ids",
    "env.no_setting": "{} does not take {}; leave that out",
    "env.idle": "{} can have no effect without {}; add that, or leave the setting out",
    "env.idle_warning": "{} has no effect without {}.",
    "env.two_maps": "map_size has no effect, because desc gives the map.",
    "env.not_random": "map_seed needs a random lake, such as FrozenQ/Random8x8-v0",
    "env.unreachable": (
        "The goal is unreachable: holes or walls cut it off from every start, so no agent can "
        "win. Change some of them to F."
    ),
    "env.starts": "initial_state_distrib must be {} chances summing to 1",
    "env.start_in_wall": "options['state'] is {}, a wall; choose another cell",
    "env.step_first": "Cannot call env.step() before calling env.reset()",
    "env.no_render_mode": 'render() needs a render mode: gym.make(..., render_mode="rgb_array")',
    "env.render_first": "Cannot call env.render() before calling env.reset()",
    "envs.mask": "options['reset_mask'] must be an array of {} booleans",
    "envs.reset_all": "the first reset, and any reset with a map_seed, must reset every copy",
    "envs.step_first": "Cannot call envs.step() before calling envs.reset()",
    "envs.ended": (
        'copy {} has ended and autoreset is disabled; call envs.reset(options={{"reset_mask": '
        "terminated | truncated}})"
    ),
    "envs.actions": "actions must be {} integers from 0 to 3, not {!r}",
    "envs.render_first": "Cannot call envs.render() before calling envs.reset()",
    "env.no_model": (
        "this needs an env with Discrete states and actions that lists its transitions in P, and "
        "{} does not; use FrozenLake, CliffWalking or Taxi, or give your env a P[state][action] "
        "of (probability, next state, reward, terminated)"
    ),
    "env.unnamed": "its env was edited, wrapped, or is your own, so the file cannot name it",
    "env.bad_p": (
        "P[state][action] must be a list of (probability, next state, reward, terminated) for "
        "every state and action ({})"
    ),
    "env.bad_p_entry": (
        "P[{}][{}] is {}; its probabilities must sum to 1, its states must be from 0 to {} and "
        "its rewards must be finite"
    ),
    "env.comes_first": "; the env comes first, and then the agent or table",
    "env.not_an_env": "expected one env from gym.make(...), not {!r}{}",
    "env.not_discrete": (
        "a Q-table needs Discrete states and actions, but this env has {} and {}; use an env such "
        "as FrozenQ/FrozenLake-v1 or Taxi, or wrap this one so that each observation and action "
        "is one integer"
    ),
    "env.action": "action (0 left, 1 down, 2 right, 3 up)",
    "env.no_module": "there is no module named {}; put it in this folder, or install it",
    "env.other_version": "there is no env {} in this Gymnasium; use {}",
    "env.no_version": "The id {} has no version, so {} is used.",
    # Reading and writing files
    "file.format": "cannot write {} in that format; end the name in {}",
    "word.or": " or ",
    "file.kept": ". The finished file is kept as {}",
    "file.cannot_write": (
        "cannot write {} ({}); choose a folder that you can write to, on a disk with room{}"
    ),
    "file.not_a_folder": "it is a file, not a folder",
    "file.too_large": (
        "at {:,.0f} MB it is over the limit of {:,.0f} MB for this kind of file; check that it is "
        "the right one"
    ),
    "file.not_text": "it is not UTF-8 text; save it as plain text or as CSV UTF-8",
    "file.is_a_folder": "it is a folder",
    "file.busy": "another process is at work in {}; wait for it, or stop it",
    "file.large_array": "it declares an array of shape {}, which is over the limit of {} MB",
    "file.objects": "it holds Python objects; save a numeric array, or use pickle.dump",
    "file.large_agent": "the agent's arrays are over the limit, so {} could not be read back",
    "file.large_contents": "its contents are over the limit for an agent or a table",
    "file.newer_agent": (
        "it is in format {}, from a newer gym-frozenq than this one, which reads up to format {}; "
        "upgrade the package"
    ),
    "file.uneven_agent": "its tables differ in shape",
    "frame.not_pixels": (
        "a frame must be a uint8 array of height x width x 3, not {} {}; check what the env's "
        "render() returns"
    ),
    "frame.too_large": (
        "a frame of {} x {} is over the limit of {} pixels a side; render a smaller one"
    ),
    "video.missing": "MP4 needs this package's `video` extra: pip install imageio-ffmpeg",
    "video.failed": "FFmpeg could not encode the video",
    "log.no_header": "it is not a monitor log: the header r,l,t is missing",
    "log.columns": "it is not a monitor log: the header needs the columns r, l and t",
    "log.not_csv": "it cannot be read as CSV ({})",
    "log.cells": "line {} has {} cells; the header has {}",
    "log.outcome": "the column outcome must hold a few words, such as goal and hole",
    "log.lengths": "the column l must count steps",
    "log.newer": "it is in format {}, from a newer gym-frozenq; upgrade the package",
    "log.elsewhere": "{path} is open in another program, so the log goes to {other}",
    "file.damaged": "the file is damaged or cut short, or is not a saved agent; use another copy",
    "file.foreign": "an error of type {}",
    "file.in_use": (
        "cannot change {path} ({reason}); if another program has it open, close it there and try "
        "again{kept}"
    ),
    "file.elsewhere": (
        "{folder} holds {names}, which may not be from an earlier run. Nothing is moved, and this "
        "run goes to {other}"
    ),
    # Tables, policies and values
    "table.workbook": "workbooks are not read; save the sheet as CSV",
    "table.cut_short": "the array cannot be read or is cut short",
    "table.pickle": "this pickle is refused; save the table alone with np.save",
    "table.network": (
        "it holds a network, and loading one runs code; load it in Python, with PyTorch or "
        "Stable-Baselines3, and pass it to evaluate or QValueOverlay"
    ),
    "table.several": (
        "it holds several tables, {}; save only one, or give the name Q to the one that counts"
    ),
    "table.far_too_long": (
        "it holds far more numbers than a table for {} states and {} actions; check that it is "
        "the right file, and for this env"
    ),
    "table.empty": "it holds no values at all; save the table after training, not before",
    "table.split": "its data does not match its index and columns",
    "table.is_text": (
        "q is the text {}, which is not one action for each of {} states; to load a file, use "
        "read_q(path, env)"
    ),
    "table.too_deep": "its lists are nested too deeply",
    "table.holds": "it holds {}",
    "table.not_numbers": (
        "a Q-table must be rows of numbers, all of one length, but this is not: {}"
    ),
    "table.transposed": "it looks transposed, so pass its .T",
    "table.stack": "it looks like a stack of runs, so pass one of them, such as {}",
    "table.reshape": "it has the right size, so try .reshape{}",
    "table.one_row_off": (
        "a row is missing or extra; check that the first and the last hold only numbers"
    ),
    "table.cells": "{} cells",
    "table.other_lake": "it looks made for another lake ({}); use the lake that it learnt on",
    "table.layout": (
        "Q needs one row for each state and one column for each action, and a policy or V needs "
        "one entry for each state"
    ),
    "table.shape": "the table has shape {} but this env needs {}: {}",
    "table.one_number": "each cell of the table must be one number",
    "table.keys": "every row of the table needs the keys {}",
    "table.wants_row": "a row of {} numbers",
    "table.wants_number": "one number for each action",
    "table.entry": "state {} holds {}; it needs {}",
    "table.stranger": (
        "the table has {} {}, but this env's are 0 to {}; it may be made for another lake"
    ),
    "pickle.not_numeric": "it holds an array of type {!r}, which is not numeric",
    "pickle.object": "it holds a {}.{}, and nothing but plain data is loaded",
    "pickle.damaged": "it is damaged",
    "pickle.code": "it holds a class or a function, and nothing but plain data is loaded",
    "table.action_names": "the columns are {}; name each of {} once, in English or Spanish",
    "table.state_column": "column 1 numbers the states, which leaves {} actions",
    "table.by_name": "name them {}, or ",
    "table.unknown_columns": "the columns {} do not say which action each is; {}number them from 0",
    "table.row_labels": (
        "the rows are labelled {}; number the {} states once each, from 0 or from 1, or drop that "
        "extra column"
    ),
    "table.abridged": "it was printed with ... in place of some rows; save it with np.save",
    "table.no_rows": (
        "it holds no rows of numbers, and not one action for each of {} states; give a Q-table, "
        "or a policy or values as one list or in the shape of the map"
    ),
    "table.only_header": "it holds a header and no rows of numbers",
    "table.extra_cell": "one cell too many",
    "table.empty_cell": "an empty cell",
    "table.bad_line": (
        "line {} has {} in column {}; each row needs {} cells, and a number for every action"
    ),
    "table.not_csv": "it cannot be read as CSV ({}); look for a stray quote",
    "table.header": "the header has {} names but the rows have {} cells",
    "table.not_a_number": (
        "line {}, column {} holds {!r}, which is not a number; write it like 0{}25"
    ),
    "table.thousands": (
        "{!r} could be a decimal or a number of thousands; save the numbers with another count of "
        "decimals and no thousands separator"
    ),
    "table.no_action": (
        "state {} holds {}, which is not an action of this env; use {}, their first letters, or "
        "their numbers"
    ),
    "q.none": "q is None; pass an agent, a table, a policy or values",
    "q.other_lake": (
        "This agent was made for another lake of the same size. Make one from this env or, to "
        "carry the table over on purpose, pass agent.q (as initial_q= to train on)."
    ),
    "q.not_chances": (
        "each row of a Policy must be chances that sum to 1; for Q-values, pass the table as it is"
    ),
    "q.not_actions": (
        "state {} holds {:g}, but a policy holds actions, and this env's are 0 to {}; if the "
        "numbers are values, say so with Values(...), or on the command line with --holds values"
    ),
    "word.and": " and ",
    "q.either": (
        "it holds only {}, so it could be a policy or values; say which it is with Policy(...) or "
        "Values(...), or on the command line with --holds"
    ),
    "q.bad_answer": (
        "{} returned {} numbers for one observation; it must return one action, or a row with a "
        "number for each of {} actions"
    ),
    "q.needs_q": "an agent needs Q-values, shaped {}; a policy, V or a function has none",
    "q.holds": "holds must be Policy or Values, not {!r}",
    "network.other_env": (
        "this model was made for another env, with {} and {}; use the env that it learnt on"
    ),
    "network.mixes": "its answer depends on the rest of the batch",
    "network.shape": "it returned shape {} for {} observations",
    "network.no_row": (
        "{} gives no row of {} numbers for a one-hot vector or a state's number ({}); pass a "
        "function that feeds it, such as lambda obs: net(encode(obs))"
    ),
    "network.lazy": "this network has a lazy layer with no weights yet; call it once first",
    "table.the.state": "the state",
    "table.the.action": "the action",
    "q.agent_without_table": "no table was found in this {}; keep the table in its attribute q",
    "q.is_class": "{0} is a class, and not an agent; make one with {0}(env), and train it",
    "q.blanks": "blanks",
    # Solving and evaluating
    "solve.no_action": "the policy reaches state {} but has no action for it; give one",
    "solve.unsettled": "with discount={:g} the values do not settle; use a lower discount",
    "solve.hidden_state": (
        "this env's observations do not tell the state, so a table by state cannot act; pass a "
        "function of the observation"
    ),
    "solve.no_answer": "the policy has no action for {!r}; give one",
    "solve.not_exact": (
        "this env has no exact answer, because {}; solve the env without that part, or use "
        "evaluate, which samples"
    ),
    "solve.look_alike": (
        "an observation wrapper makes different states look alike, so no table by observation is "
        "the optimum; solve the env inside that wrapper"
    ),
    "solve.endless_gain": (
        "with discount=1 the values do not settle, because a walk can earn for ever; use a lower "
        "discount, such as 0.999"
    ),
    "solve.endless_cost": (
        "with discount=1 the values do not settle, because a walk must pay for ever; use a lower "
        "discount, such as 0.999"
    ),
    "opaque.needed": (
        "the env's results depend on {name}, which we cannot look into; read that data into plain "
        "numbers or a NumPy array before the episodes, or play the env itself, side effects and "
        "all, with evaluate(env, q, live=True)"
    ),
    "progress.solving": "Solving",
    "progress.evaluating": "Evaluating",
    "progress.ceiling": "Finding the best possible",
    "progress.probing": "Reading the env",
    # Agents
    "agent.unsaveable": (
        "agent.{} holds {}, which cannot be saved; keep arrays, numbers and text in it or, to "
        'leave it out, add not_saved = ("{}",) to the class'
    ),
    "agent.schedule_to_save": "to be saved, {}'s schedule",
    "agent.damaged": "the agent's settings are damaged",
    "agent.other_kind": "it holds a {}; use QLearningAgent.load",
    "agent.other_class": (
        "This file was saved by a {} but is loaded as a {}, which may learn by another rule. To "
        "go on as before, use {}.load."
    ),
    "agent.usual_settings": "learning_rate=, epsilon=, discount= or initial_q=",
    "agent.no_setting": "{} has no setting {}; write {}",
    "agent.idle_rate": "learning_rate has no effect on {}.",
    "agent.idle": "{} can have no effect on this agent; leave it out, or choose the agent {}",
    "agent.no_attribute": "an agent has no {}; write agent.{}",
    "agent.misnomer": "setting agent.{} would change nothing; write agent.{}",
    "agent.end_above_start": "Exponential's end, which cannot be above its start,",
    "agent.by_visits": "ByVisits is for learning_rate; give {} a number or another schedule",
    "agent.not_a_schedule": (
        "{} must be a number or a schedule ({}), so that it can be saved; for a rule of your own, "
        "set agent.{} in your loop"
    ),
    "agent.no_learn": "{} needs a learn method",
    "agent.pair": (
        "the observation must be one integer, not {}; reset() returns a pair, so unpack it: obs, "
        "info = env.reset()"
    ),
    "agent.outside": (
        "state {} is outside this agent's table of {} states; the agent was made for another "
        "lake, so make one from this env: QLearningAgent(env)"
    ),
    "agent.order": (
        "the order is agent.update(obs, action, reward, terminated, next_obs), but terminated is "
        "{!r} and next_obs is {!r}"
    ),
    "agent.a_thing": "a {} ({})",
    "agent.part_of": "{schedule}'s {name}",
    "agent.summary": "<{name}, table: {states:,} x {actions}, episodes: {episodes:,}>",
    # Training and sweeps
    "train.each_checkpoint": "each checkpoint",
    "sweep.needs_id": "each run needs a new env, so give its id or a function that makes it",
    "sweep.empty_grid": "there is nothing to run: a list in grid is empty",
    "sweep.each_key": "each key of grid",
    "history.mean": ", mean return {:.3g} in the last {}",
    "history.title": "<History of {:,} episodes{}>",
    "history.log": "<Log of {episodes:,} episodes{mean}>",
    "history.checkpoints": "<{count:,} checkpoints, up to episode {episodes:,}>",
    "train.not_an_agent": (
        "train needs an agent, and not {}; make one first, as in QLearningAgent(env), and add "
        "initial_q= to start from a table"
    ),
    "train.env_first": "the env comes first: train(env, agent, episodes)",
    "train.unit": " episodes",
    "train.not_compiled": "compiled=True is not possible: {}",
    "train.could_compile": (
        "{} has code of your own, so it runs as plain Python. With compiled=True it could be "
        "compiled, and run about a hundred times as fast."
    ),
    "train.other_lake": (
        "this agent was made for another lake: its table is {} and this env needs {}; make one "
        "from this env: {}(env)"
    ),
    "obstacle.no_numba": "Numba is missing; install this package's `fast` extra",
    "obstacle.broken_numba": "Numba is installed but cannot be used ({})",
    "obstacle.no_jit": "NUMBA_DISABLE_JIT is set",
    "obstacle.own_step": "{} has a step or a reset of its own",
    "obstacle.wrapper": "{} would miss the steps",
    "obstacle.watched": "a window or `enrich` would miss the steps",
    "obstacle.fickle": "the fickle passenger acts outside P",
    "obstacle.generator": "the env's generator is not NumPy's default kind",
    "obstacle.not_ours": "{} is not a subclass of QLearningAgent or another of our agents",
    "obstacle.not_finite": "the table holds NaN or inf",
    "obstacle.offset": "the agent's states or actions do not count from 0",
    "obstacle.schedule": "a schedule is not one of ours, or is patched",
    "obstacle.changed": (
        "{kind} has its own or a patched `{name}`, which compiled code would skip; pass "
        "compiled=False"
    ),
    "obstacle.agent_generator": "the agent's generator is not the kind that it was made with",
    "obstacle.uneven": "a few actions in P have far more outcomes than the others",
    "sweep.success": ", success {:.1%} ({:.1%} to {:.1%})",
    "sweep.return": ", return {:.3g} ({:.3g} to {:.3g})",
    "sweep.line_failed": "{}; {} failed with {}",
    "sweep.each_seed": "each seed",
    "sweep.no_seeds": "there is nothing to run: seeds is empty",
    "sweep.workers": "workers can have no effect beside an executor; leave one of them out",
    "sweep.unit": " runs",
    "sweep.failed": "{} of {} runs failed, the first with {}",
    "sweep.busy": "Another sweep is at work in {}, so this one goes to {}",
    "sweep.earlier": (
        "This is a new study, because {reason}. The earlier study in {folder} is now in {place}"
    ),
    "sweep.cancelled": "the sweep was stopped",
    "train.busy": "Another run is at work in {}, so this one goes to {}",
    "train.earlier": "The earlier run in {} is now in {}",
    "train.nothing_to_resume": "there is no {} to resume in {}; give that run's folder as --out",
    "train.resume_flag": (
        "{} can have no effect, because --resume goes on with the saved env, settings and seed; "
        "leave it out, or start a new run"
    ),
    "train.cannot_make": "its env cannot be made; name it with --env, or use Python",
    "train.interrupted": (
        'Stopped after {:,} episodes, and saved. To go on: frozenq train --resume --out "{}"'
    ),
    "train.surplus": "Rows that the saved agent had not learnt from are now in {}",
    "train.lacking": "The log lacks the rows of {} episodes that the agent has learnt from",
    "train.spare": "{}. The agent is saved as {}",
    "run.bad_name": "q must be a variable's name, such as Q or agent.table, not {!r}",
    "run.no_ipython": 'a notebook needs IPython; pip install "gym-frozenq[notebook]"',
    "run.bad_notebook": "this is not a Jupyter notebook of format 4; save it again from Jupyter",
    "train.return": "return {:.2f}",
    "train.numba_failed": (
        "Numba failed ({error}), so training runs as plain Python. That is slower, and gives the "
        "same results."
    ),
    "train.undone": (
        "The compiled code met a problem ({error}), so training goes on as plain Python from "
        "episode {episode}."
    ),
    "train.no_figures": (
        "training goes on without the greedy policy's figures, because they depend on {name}, "
        "which we cannot look into; to get them, call evaluate with live=True afterwards"
    ),
    "train.not_ours": (
        "{folder} holds {names}, which may not be from this run; to resume, first move that to "
        "another folder"
    ),
    "train.in_use": (
        "{path} cannot be saved for now. If another program has it open, close it there. Training "
        "goes on."
    ),
    "train.still_in_use": (
        "cannot change {path}, so the agent is saved as {spare}. If another program has the file "
        'open, close it there. To finish: frozenq train --resume --out "{out}"'
    ),
    "values.solution": "Solution for γ = {discount:g}: each state's value and best action",
    "values.round": "Round {number} for γ = {discount:g}: values changed by up to {change:.3g}",
    "values.rounds": "{name}: take the next round with next(), or all of them with list() or for",
    "values.state": "state",
    "values.action": "action",
    "values.more": "… {shown} of {count} states. All are in .v, .q and .policy.",
    "refusal.at": "at {file}, line {line}{quoted}, {cause}",
    "refusal.stale": "compiled code does not keep self.{name}; use an attribute of your own",
    "refusal.holds": (
        "self.{name} holds a {kind}, and compiled code has only numbers, NumPy arrays, methods and "
        "self.random()"
    ),
    "refusal.not_a_number": (
        "`{name}` is not a number or an array that was set in __init__, and compiled code has only "
        "those and self.random()"
    ),
    "refusal.generator": "compiled code cannot share that generator; use self.random()",
    "refusal.ufunc": "{name} rounds otherwise in compiled code; use math.{function}",
    "refusal.frozen": "compiled code would not see {name} change; reach that array through self",
    "refusal.no_source": "a parent's method is called, which needs source in a file or a cell",
    "refusal.numba": "Numba cannot compile this ({error})",
    "refusal.differs": (
        "a trial gave other numbers than Python in `{name}`. Plain loops and math functions are "
        "safe"
    ),
    "refusal.fails": "compiled code fails in a trial ({error}) where Python does not",
    "refusal.untried": (
        "this may round otherwise when compiled, and the trial never came to it. Plain loops and "
        "math functions are safe"
    ),
    "sweep.runs": "{}: {} runs",
    "sweep.defaults": "defaults",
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
        "two different runs have seed {seed} and the same settings; keep each setting's column to "
        "the left of seed"
    ),
    "study.ties": (
        "{path} is not in the order of its runs, and some runs have equal figures. The curves and "
        "tables of those runs may be swapped"
    ),
    # Words that are recognised in users' files, whatever the current language is
    "words.map": "desc map",
    "words.state": "state states",
    "words.policy": "policy action actions best_action",
    "words.values": "value values state_values value_function",
    "words.ending": "hole goal",
    "words.everyday": "the of for on by with after my q-table table final episodes lake",
    "words.policy_variable": "policy",
    "words.value_variable": "value",
    "words.true": "true",
    "words.false": "false",
}
