"""Watches other people's code while it runs."""
