# The leg that the helm is on, from start to end, with its neighbours. Positions are in metres in
# the mission's frame. Where the route has no such point, the nearest is repeated. before is the
# same as behind, below, if that leg was followed.

float64 before_x
float64 before_y
float64 start_x
float64 start_y
float64 end_x
float64 end_y
float64 next_x
float64 next_y
float64 after_x
float64 after_y

# The mission's own settings, never the supervisor's.
float64 speed           # m/s
float64 lead            # m; negative if unset
float64 damper          # m; negative if unset
float64 capture_radius  # m
float64 slip_radius     # m
bool capture_line

bool follows_line  # false on the way to the first waypoint without lead_to_start
bool last          # the behaviour completes at the end of this leg

# The route without its repeated points. The corner ahead is from-end-out, and the one behind was
# behind-from-end.
float64 behind_x
float64 behind_y
float64 from_x
float64 from_y
float64 out_x
float64 out_y
float64 next_angle   # rad to port: the corner at out
float64 leg_after    # m: the leg that leaves out
float64 after_angle  # rad to port: the corner at its end
bool repeated        # end is start again, so this leg belongs to the turn before
bool final           # only repeats of end follow it
