"""An agent that learns a step at a time, in front of a person."""
