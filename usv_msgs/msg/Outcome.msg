# How a turn went, by the boat's own navigation.

Turn turn
float64 mean_error  # m
uint8 level         # 1 is good and 5 is poor
