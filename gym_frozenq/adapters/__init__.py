"""Everything that reads other people's code and objects."""
