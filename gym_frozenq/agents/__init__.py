"""The learning algorithms, and the tables and rates that they keep."""
