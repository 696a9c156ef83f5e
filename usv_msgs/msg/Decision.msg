# What the helm is to have for a turn, and why. In shadow mode (turn.acting is false) it is what
# the helm would have had.

Turn turn
Plan plan                  # the mission's own settings unless retune
bool retune
string reason
Forecast mission_forecast  # on the mission's settings
Forecast forecast          # on plan
