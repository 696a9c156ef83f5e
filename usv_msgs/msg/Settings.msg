# The three values of a waypoint behaviour that the supervisor may change. -1 means unset.

float64 lead            # m
float64 damper          # m
float64 capture_radius  # m
