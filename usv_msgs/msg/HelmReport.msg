# All that the bridge has heard from MOOS since its last report. It is one stream, so that legs,
# orders and fixes keep their order, and each report is complete, so that a late joiner needs no
# earlier one. One goes out at least once a second, also while there is no MOOSDB.

float64 time       # s of MOOS time, when this was sent
float64 time_warp  # seconds of MOOS time in one real second
string vehicle     # empty until it is known
string behaviour   # the active waypoint behaviour, if any

bool following  # leg is valid: the boat may be learned from, and its turn decided
bool acting     # a decision would be posted to the helm now; false in shadow mode
string reason   # why not, if either of those is false

bool may_retune  # this and the next are what the mission and the user allow, also in shadow mode
bool may_trim
bool trimming    # the standing decision trims, so the bridge wants a Trim every second

uint64 epoch  # changes whenever earlier decisions become void
uint32 step   # how many waypoints have been reached, through all cycles
Leg leg
Settings held  # what the helm has confirmed that it has; the leg has the mission's own
Settings sent  # the same, with an update of ours that it is about to take

Order[] orders  # oldest first
Fix[] fixes     # oldest first; MOOS's own navigation, as it came
