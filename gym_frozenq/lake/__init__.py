"""Tiles, maps and the transition arrays. NumPy only."""
