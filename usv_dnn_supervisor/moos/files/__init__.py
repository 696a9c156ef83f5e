"""Readers of mission files, behaviour files and logs."""
