"""Agents, schedules, training and exact analysis."""
