"""What we know of an env (a model and a layout) and of acting in it (an estimate)."""
