"""A supervisor that retunes a MOOS-IvP helm before each turn."""
