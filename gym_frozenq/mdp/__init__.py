"""An env's `Model` and `Layout`, and the `Estimate` that an agent has learnt of it."""
