"""The words of the lab."""

EN: dict[str, str] = {}

ES: dict[str, str] = {}
