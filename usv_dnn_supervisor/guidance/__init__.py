"""Geometry, the waypoint behaviour, plans, the safety rules and the measures.

All in SI, east-north-up, with yaw from east.
"""
