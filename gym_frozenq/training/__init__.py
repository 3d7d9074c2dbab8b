"""The training loop, its compiled form, and many runs at once."""
