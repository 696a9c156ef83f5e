# One report of navigation, in the mission's frame (east-north-up) and on the mission's clock.

float64 time   # s of MOOS time, which is Unix time multiplied by the time warp
float64 x      # m east of the mission's origin
float64 y      # m north of it
float64 yaw    # rad, counter-clockwise from the frame's x axis
float64 speed  # m/s, through the water or over ground
