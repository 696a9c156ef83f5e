"""The mission's frame as MOOS-IvP defines it: the UTM grid of the origin's zone, less the origin.

The zone is kept wherever the boat goes, so nothing jumps at a zone boundary or at the equator.
"""

import math

import pyproj

from usv_dnn_supervisor.guidance.geometry import Point


def utm_zone(latitude: float, longitude: float) -> int:
    """The zone of a place, with the standard's wider zones off Norway and Svalbard."""
    if 56 <= latitude < 64 and 3 <= longitude < 12:
        return 32
    if 72 <= latitude < 84 and 0 <= longitude < 42:
        return 31 + 2 * int((longitude + 3) // 12)
    return int((longitude + 180) // 6) % 60 + 1


class MissionFrame:
    """The frame of a mission with this `LatOrigin` and `LongOrigin`, in degrees."""

    def __init__(self, latitude: float, longitude: float) -> None:
        """Picks the zone."""
        self._grid = pyproj.Proj(proj="utm", zone=utm_zone(latitude, longitude), ellps="WGS84")
        self._east, self._north = self._grid(longitude, latitude)
        factors = self._grid.get_factors(longitude, latitude)
        # What a yaw from true east gains on the grid: up to about 3 degrees at a zone's edge.
        self.rotation = math.radians(factors.meridian_convergence)
        self.scale: float = factors.meridional_scale  # metres of the grid in a true one

    def locate(self, latitude: float, longitude: float) -> Point:
        """A place in this frame; not finite if there is no such place."""
        east, north = self._grid(longitude, latitude)
        return east - self._east, north - self._north


class LocalFrame:
    """A frame in metres east and north of some place, as an `Odometry` source has it."""

    def __init__(self, latitude: float, longitude: float, *, utm: bool = False) -> None:
        """Takes its origin, in degrees. With `utm`, its metres are those of the UTM grid there."""
        self._scale = MissionFrame(latitude, longitude).scale if utm else 1.0
        self._plane = pyproj.Proj(proj="aeqd", lat_0=latitude, lon_0=longitude, ellps="WGS84")

    def place(self, east: float, north: float) -> tuple[float, float]:
        """The latitude and longitude of a point."""
        longitude, latitude = self._plane(east / self._scale, north / self._scale, inverse=True)
        return latitude, longitude
