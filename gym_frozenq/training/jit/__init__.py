"""Compiles the training loop with Numba."""
