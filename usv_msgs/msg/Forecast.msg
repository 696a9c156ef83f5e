# What DNN-1 expects of one turn on one set of settings.

uint8 level              # the likeliest: 1 is good and 5 is poor
float64[] probabilities  # of each level, from 1 up
float64 mean_error       # m
float64 passing_low      # m: the boat will hardly pass the waypoint closer than this
float64 passing_high     # m: nor further off than this
