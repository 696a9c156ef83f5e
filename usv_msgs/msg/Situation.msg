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
float64 hard_speed      # share of the ordered speed, with the rudder hard over
float64 hard_rate       # rad/s then
float64 hard_s          # s for which those two have been seen

# More of the route.
float64 leg_after     # m: the leg after the leg out
float64 after_angle   # rad: the change of course at its end, signed
float64 angle_behind  # rad: the same at the start of this leg

# More of the boat now.
float64 along          # m from the start of this leg
float64 leg_s          # s on this leg
float64 offset_out     # m: the cross-track error from the leg out
float64 offset_behind  # m: and from the leg before, positive inside the corner behind
float64 cross_speed    # m/s over ground, across this leg
float64 along_speed    # m/s: and along it
float64 surprise       # m/s across the heading that the current and sliding do not explain
float64 reported_pace  # the speed that navigation reports, as a share of the ordered speed
float64 order_error    # rad: the helm's last order, from the heading

# What the supervisor is allowed.
float64 corridor       # m
float64 extra_passing  # m
float64 may_retune     # 1 or 0
float64 may_trim       # 1 or 0

# What the helm has now.
float64 helm_lead     # m
float64 helm_damper   # m
float64 helm_capture  # m
float64 helm_course   # rad: what it would steer by itself, from the leg's course

float64 crab     # rad: the heading that holds the boat on the leg, from the leg's course
float64 set_in_doubt  # m/s: the standard deviation of set_in
float64 side     # 1 where the real turn goes to port, and -1 where it is mirrored
float64 trouble  # on the supervisor's settings the boat: 1 circles, 2 stalls, 3 weaves; else 0
float64 caution  # how often that has happened on this voyage
