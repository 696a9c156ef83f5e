"""MOOS-IvP: its wire, its strings, its mission files and its logs."""
