# Which turn a message is about: the one at the end of this leg. The fields are those of the
# HelmReport under which the turn came due; the bridge drops a decision whose turn has passed.

string behaviour
bool acting   # a decision would be posted to the helm
uint64 epoch
uint32 step   # how many waypoints had been reached
Leg leg
