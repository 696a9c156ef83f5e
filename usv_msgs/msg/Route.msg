# The waypoints of the active behaviour, in the order in which they are sailed. None if it is idle.

string behaviour
float64[] x  # m, in the mission's frame
float64[] y  # m
bool closed  # the route repeats, so a leg leads from its last point to its first
