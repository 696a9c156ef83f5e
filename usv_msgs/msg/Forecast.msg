# What DNN-1 expects of one turn on one set of settings.

uint8 level              # the likeliest: 1 is good and 5 is poor
float64[] probabilities  # of each level, from 1 up
float64 mean_error       # m
float64 passing          # m: the closest approach to the waypoint
float64 overreach        # m by which, at worst, it passes further off than allowed; may be negative
