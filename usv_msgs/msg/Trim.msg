# How to steer for the next second, by the trim network. The bridge works out a heading from it at
# every fix, and holds that within 30 degrees of the helm's own course.

float64 time  # this and the next two are those of the TrimSituation
uint64 epoch
uint32 step

float64 lead        # m: a line-of-sight lead of our own
float64 crab        # rad to port: the allowance for the current
float64 correction  # rad to port
