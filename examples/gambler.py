"""Sutton and Barto's Example 4.3: how much should a gambler stake, to get from little to 100?"""

from matplotlib import pyplot

import gym_frozenq as fq

HEADS, GOAL = 0.4, 100

# Each capital has its own stakes. 0 and 100 have none, so they end the game.
P = {
    capital: {
        stake: [(HEADS, capital + stake, capital + stake == GOAL), (1 - HEADS, capital - stake, 0)]
        for stake in range(1, min(capital, GOAL - capital) + 1)
    }
    for capital in range(GOAL + 1)
}
solution = fq.solve(fq.make_mdp(P), discount=1)

print("The chance of winning:")
for capital in (25, 50, 75):
    print(f"  with {capital}: {solution.v[capital]:.2f}")

figure, (ax, below) = pyplot.subplots(2, sharex=True, layout="constrained")
ax.plot(range(1, GOAL), solution.v[1:GOAL])
ax.set(ylabel="Chance of winning")
is_best = solution.q[1:GOAL, 1:] > solution.v[1:GOAL, None] - 1e-9  # many stakes tie
below.bar(range(1, GOAL), 1 + is_best.argmax(axis=1))
below.set(xlabel="Capital", ylabel="Smallest best stake")
figure.savefig("gambler.png")
print("The plot is in gambler.png")
