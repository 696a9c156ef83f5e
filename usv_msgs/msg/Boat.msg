# What the supervisor believes of the boat with its autopilot, and of the water that it is in.

float64 length          # m, as the user gave it
float64 gain            # 1/s: yaw rate for each radian of a small heading error
float64 turn_rate       # rad/s, at a large heading error
float64 lag             # s: how late the yaw rate follows the error
float64 delay           # s: the part of the lag in which nothing happens yet; negative for a lead
float64 learned_speed   # m/s: the ordered speed at which those were learned
float64 confidence      # 0 for the prior by length; near 1 after many turns
float64 misfit          # the share of the yaw rate in turns that those do not explain
float64 slide           # s: sideslip angle for each rad/s of a steady turn
float64 slow_slide      # s: the part of it that takes seconds to build and to die away
float64 straight_speed  # speed through the water, as a share of the ordered speed
float64 turn_speed      # the same in turns
float64 crab            # rad to port: the sideways set that the current does not explain
float64 current_east    # m/s
float64 current_north   # m/s
float64 helm_period     # s between orders
float64 fix_period      # s between fixes
float64 position_noise  # m, from one sample to the next
float64 yaw_noise       # rad/s, on straights
