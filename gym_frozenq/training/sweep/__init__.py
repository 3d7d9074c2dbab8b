"""Many training runs at once, and the folder in which they are stored."""
