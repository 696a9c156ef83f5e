"""From sensors to fixes in the mission's frame, and whether they can be trusted."""
