"""GIF, video, log, map, table and agent files."""
