# The Odometry of robot_localization's map filter, with navsat_transform_node on a fixed datum
# (wait_for_datum: true). The other filter's frame, odom, drifts, and is refused.
/**:
  ros__parameters:
    navigation: odometry
    odometry_topic: odometry/global  # as in its dual_ekf_navsat_example
    odometry_frame: map
    odometry_grid: utm               # ground, with use_local_cartesian: true
    # Without the next five, positions are taken to be in the mission's frame already.
    # lat_origin: 43.8253    # LatOrigin and LongOrigin of your .moos file
    # lon_origin: -70.3304
    # odometry_lat: 43.8253  # the first two numbers of datum
    # odometry_lon: -70.3304
    # odometry_yaw: 1.6137   # the third, plus magnetic_declination_radians, plus yaw_offset
    # post_navigation: true  # only if no MOOS program writes NAV_X
