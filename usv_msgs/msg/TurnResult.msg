# A turn's prediction beside what then came about.

Outcome outcome
bool retuned        # the supervisor's settings went to the helm
Forecast predicted  # on those if they did, and else on the mission's
