# All that the networks are told about a turn. It is mirrored if need be so that it goes to port,
# and signed values are positive towards its inside.

float64 speed       # m/s, as ordered
float64 angle       # rad: the change of course at the waypoint, 0 to pi
float64 next_angle  # rad: the same at the waypoint after, signed
float64 leg_in      # m; this and the next two stop at a horizon
float64 leg_out     # m
float64 to_go       # m, to the waypoint

# The mission's own settings.
float64 lead            # m
float64 damper          # m; negative if unset
float64 capture_radius  # m
float64 slip_radius     # m
float64 capture_line    # 1 or 0
float64 follows_line    # 1 or 0
float64 last            # 1 where the behaviour completes at the waypoint

# The envelope's bounds on the capture radius.
float64 min_capture  # m
float64 max_capture  # m

# The boat now.
float64 offset         # m: the cross-track error
float64 heading_error  # rad, from the leg's course
float64 yaw_rate       # rad/s
float64 slow_yaw_rate  # rad/s, over the last few seconds; the boat still slides from it
float64 pace           # the speed through the water, as a share of the ordered speed
float64 held_error     # rad: the heading error that the autopilot is left with on a straight

# The current.
float64 set_in     # m/s: the boat's set across the leg in
float64 push_in    # m/s: the current along it
float64 set_out    # m/s: the same two for the leg out
float64 push_out   # m/s
float64 set_doubt  # m/s: the standard deviation of set_out

# The boat estimate; see Boat.
float64 boat_length     # m
float64 gain            # 1/s
float64 turn_rate       # rad/s
float64 lag             # s
float64 delay           # s
float64 learned_speed   # m/s
float64 confidence      # 0 to 1
float64 misfit          # 0 to 1
float64 slide           # s
float64 slow_slide      # s
float64 straight_speed  # share of the ordered speed
float64 turn_speed      # share of the ordered speed
float64 helm_period     # s
float64 fix_period      # s
float64 position_noise  # m
float64 yaw_noise       # rad/s
