# A turn's prediction beside what then came about.

Outcome outcome
bool retuned        # the helm confirmed the supervisor's settings
Forecast predicted  # on those if it did, and else on the mission's
