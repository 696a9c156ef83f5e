# What became of a Decision. The bridge sends one for each, as soon as that is known.

float64 time  # this and the next two are those of the decision's Turn
uint64 epoch
uint32 step

bool retuned   # the helm has confirmed that it has the decision's settings
string reason  # why it has not, if the decision was to retune
