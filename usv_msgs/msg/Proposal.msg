# DNN-2's settings for a turn, and how DNN-1 expects it to go on those.

Assessment assessment
Plan plan
Forecast forecast
string leave_because  # why it must not go out; empty if nothing is known against it yet
