# What the bridge is asked to give the helm for a turn, and why. Its Receipt says whether the helm
# got it.

Turn turn
Plan plan                  # the mission's own settings unless retune
bool retune
string reason
Forecast mission_forecast  # on the mission's settings
Forecast forecast          # on plan
