"""The five levels of tracking: 1 is good and 5 is poor."""

from bisect import bisect_right

# The mean error, in boat lengths, at which each level ends and the next begins.
BOUNDARIES = (0.04, 0.12, 0.35, 1.0)
LEVELS = len(BOUNDARIES) + 1
GOOD = 1  # a turn that is expected at this level is left alone


def level_of(mean_error: float, boat_length: float) -> int:
    """The level of a turn that was tracked with this mean error."""
    return 1 + bisect_right(BOUNDARIES, mean_error / boat_length)
