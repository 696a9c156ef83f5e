# ArduPilot or PX4 through MAVROS, which publishes best-effort and east-north-up.
# The global position is used, because the origin of MAVROS's local frame moves with every boot.
/**:
  ros__parameters:
    navigation: gnss
    gnss_topic: mavros/global_position/global
    imu_topic: mavros/imu/data
    # lat_origin: 43.8253    # LatOrigin and LongOrigin of your .moos file
    # lon_origin: -70.3304
    # post_navigation: true  # only if no MOOS program writes NAV_X
