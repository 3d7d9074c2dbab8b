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
    # The window
    "window.watch": "Space pause    N one step    + faster    − slower    S skip 100 episodes",
    "window.play": "← ↓ → ↑ walk    R start again",
    "window.common": "V view    Q quit",
    "window.paused": "paused",
    "window.speed": "{} steps a second",
    "window.over": "press an arrow for the next episode",
    "window.others": "other actions: {}",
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
    "plot.no_rounds": "there are no rounds; an iterator can be read once, so make it a list",
    "plot.exact_is_bool": 'exact is True or False; write measure="{}", exact=True',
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
    # Why an answer cannot be exact
    "doubt.draws": "{} draws random numbers of its own",
    "doubt.memory": (
        "what {} returns depends on more than the state, the action and the outcome, as it does "
        "with a memory of earlier steps"
    ),
    "doubt.starts": "{} chooses the start by itself",
    "doubt.no_starts": "{} starts at random and has no initial_state_distrib that says how",
    "doubt.fickle": "the fickle passenger of {} changes the destination outside P",
    "doubt.broken": "stepping through each transition failed in {}",
    "doubt.large": "the env is too large to step {} through each transition",
    "doubt.random_policy": "{} chooses at random",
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
    "unreachable": "No path leads from the start to the goal",
    "unreachable.remedy": "change some holes or walls to F",
    "out_of_reach": (
        "The time limit of {limit} steps puts the goal out of reach, as it is {steps} steps away"
    ),
    "out_of_reach.remedy": "make the env with max_episode_steps={fitting}",
    "time_limit": (
        "The time limit of {limit} steps caps success at {capped:.0%}, where this lake allows "
        "{allowed:.0%}"
    ),
    "time_limit.remedy": "make the env with max_episode_steps={fitting}",
    "low_ceiling": (
        "Even the best policy almost never reaches the goal here (in {ceiling} of episodes), so "
        "there is next to nothing to learn from"
    ),
    "low_ceiling.remedy": "use a map with fewer holes, or ice that slips less",
    "rewards": (
        "With these rewards and γ = {discount:g}, even the optimal policy reaches the goal in "
        "only {reference:.0%} of episodes, where {allowed:.0%} is possible"
    ),
    "rewards.remedy": (
        "make the goal pay more, or falling in cost more than walking on, or raise the discount"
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
    "stuck.likely": "The likely cause is that learning is not finished",
    "stuck.remedy": "train for more episodes, and end your loop on truncated too",
    "stuck.tied.remedy": "break the ties that γ = 1 makes, and end your loop on truncated too",
    "undiscounted": (
        "γ = 1 has tied the safe moves: {count} actions in {cells} are all worth {value:.2f}, so "
        "a detour looks as good as the way to the goal"
    ),
    "undiscounted.likely": (
        "{count} actions in {cells} are all worth {value:.2f}, the same as what comes after them, "
        "so a detour looks as good as the way to the goal. The likely cause is γ = 1"
    ),
    "undiscounted.remedy": "use a discount below 1, such as 0.95",
    "bellman": (
        "These values do not satisfy the Bellman equation: the step into the goal from {cells} is "
        "worth {value:.2f}, where the equation gives {right:.2f}. The likely causes are too few "
        "updates, rewards that your loop changes, and a wrong update"
    ),
    "bellman.remedy": (
        "if more training does not move it, check that the update is Q + α(r + γ max Q' − Q), "
        "since subtracting Q twice halves each value"
    ),
    "impossible_value": (
        "There is a value of {value:.3g} in {cells}, which no episode here can earn. The likely "
        "causes are a high starting value that has not worn off, rewards that your loop changes, "
        "and a wrong update"
    ),
    "impossible_value.remedy": "keep α and γ from 0 to 1, and add no future value after terminated",
    "exploring": (
        "This policy acts at random some of the time, and that holds it at {got}. Always taking "
        "its likeliest action would give {greedy}"
    ),
    "exploring.remedy": "to judge what was learnt, pass policy.argmax(axis=1)",
    "unfinished": (
        "The policy has {got} and the optimal one {best}, with the costliest choice in {cells}. "
        "The likely cause is that learning is not finished"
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
        "The policy's value is {:.3g}, and the optimal one's is {:.3g}. Try --agent model-based, "
        "which plans on the outcomes that it counts and learns most lakes sooner."
    ),
    "sweep.stopped": "Stopped. The finished runs are in {}, and the same command runs the rest.",
    # Checks of arguments
    "check.number": "{} must be a number from {:g} to {:g}, not {}",
    "check.finite": "{} must be a finite number, not {}",
    "check.integer": "{} must be an integer from {} to {}, not {}",
    "check.integer_from": "{} must be an integer of {} or more, not {}",
    "check.one_of": "{} must be one of {}, not {}",
}
