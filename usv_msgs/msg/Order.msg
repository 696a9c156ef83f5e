# What the helm wants of the autopilot: DESIRED_HEADING and DESIRED_SPEED.

float64 time   # s of MOOS time
float64 yaw    # rad, counter-clockwise from the mission frame's x axis
float64 speed  # m/s
