"""Gymnasium wrappers that draw, record and log."""
