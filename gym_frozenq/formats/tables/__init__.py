"""Readers for Q-tables, values and policies, in memory and in files."""
