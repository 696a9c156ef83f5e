"""Fixes and their checks, the boat estimate, and the profile that keeps it."""
