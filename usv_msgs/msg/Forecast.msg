# What DNN-1 expects of one turn on one set of settings.

uint8 level              # the likeliest: 1 is good and 5 is poor
float64[] probabilities  # of each level, from 1 up
float64 mean_error       # m: the median of the forecast
float64 passing          # m: the closest approach to the waypoint
float64 overreach        # m by which, at worst, it passes further off than allowed; may be negative
float64 error_low        # m: nine outcomes in ten lie between this and the next
float64 error_high       # m

# The chances that the boat, against a voyage on the mission's settings:
float64 cut_risk     # cuts a corner deeper than allowed
float64 pass_risk    # passes a waypoint further off than allowed
float64 stray_risk   # strays metres further from its route, or does not get there
float64 worse_risk   # tracks this turn over a tenth worse
float64 frozen_risk  # would be lost if the supervisor died now and these settings stayed

# Against this turn on the mission's settings:
float64 more_rudder  # added rudder travel, as a share of that in an average turn
float64 more_peak    # by which the largest error grows, as a share; negative if it falls
