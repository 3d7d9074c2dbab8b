"""Sutton and Barto's Example 3.5: a grid that never ends, with two cells that pay."""

import gym_frozenq as fq

MOVES = {"north": (-1, 0), "south": (1, 0), "east": (0, 1), "west": (0, -1)}
JUMPS = {(0, 1): ((4, 1), 10), (0, 3): ((2, 3), 5)}  # from A to A′, and from B to B′
CELLS = [(row, column) for row in range(5) for column in range(5)]


def outcome(cell, move):
    target = (cell[0] + move[0], cell[1] + move[1])
    return JUMPS.get(cell, (target, 0) if target in CELLS else (cell, -1))


P = {cell: {name: [(1, *outcome(cell, move))] for name, move in MOVES.items()} for cell in CELLS}
env = fq.make_mdp(P, shape=(5, 5))

solution = fq.solve(env, discount=0.9)
print(solution)
fq.plot.board(env, solution, view="value").figure.savefig("gridworld.png")
print("The picture is in gridworld.png")
