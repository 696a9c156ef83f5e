"""One step of the hull, the autopilot and the helm."""
