# The filtered Odometry of robot_localization. Use the filter whose world_frame is map: odom drifts.
/**:
  ros__parameters:
    navigation: odometry
    odometry_topic: odometry/filtered
    # Without these four, positions are taken to be in the mission's frame already.
    # lat_origin: 43.8253    # LatOrigin and LongOrigin of your .moos file
    # lon_origin: -70.3304
    # odometry_lat: 43.8253  # the datum of navsat_transform_node, with a heading of 0
    # odometry_lon: -70.3304
    # post_navigation: true  # only if no MOOS program writes NAV_X
