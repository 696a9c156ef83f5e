# The trim network is due. While trim is on, nav_ingest sends one a second and one at each new leg.

float64 time  # this and the next two are those of the newest HelmReport
uint64 epoch
uint32 step

Situation situation
