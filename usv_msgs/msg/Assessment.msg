# How a turn will go on the mission's settings, by DNN-1.

Turn turn
Situation situation
Forecast forecast
string leave_because  # why no proposal is wanted; empty if one is
