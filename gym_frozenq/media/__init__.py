"""Animations, stills and plots."""
