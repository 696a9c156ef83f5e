# Which turn a message is about: the one at the end of this leg, as the HelmReport had it when the
# turn came due. The bridge drops a decision whose turn has passed.

float64 time  # s of MOOS time: that of the fix at which it came due
string behaviour
bool acting   # a decision would be posted to the helm
uint64 epoch
uint32 step   # how many waypoints had been reached
Leg leg
