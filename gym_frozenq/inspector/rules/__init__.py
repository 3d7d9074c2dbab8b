"""Reads how a script learns and acts, from its steps and the changes of its table."""
