"""The lakes as Gymnasium envs."""
