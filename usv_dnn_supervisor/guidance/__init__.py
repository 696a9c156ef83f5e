"""Legs, turns, settings and tracking error: SI, east-north-up, yaw from east."""
