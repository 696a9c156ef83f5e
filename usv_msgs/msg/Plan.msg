# The helm's settings for one turn: up to its waypoint, and out of it.

float64 capture_radius  # m: how far from the waypoint the turn starts
float64 turn_lead       # m: the lead from there until the next turn is decided
float64 straight_lead   # m: the lead on the leg to the waypoint
float64 damper          # m
float64 trim            # 1 if the heading is trimmed as well, or else 0
