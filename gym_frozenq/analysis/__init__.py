"""Planning, evaluation and diagnosis."""
