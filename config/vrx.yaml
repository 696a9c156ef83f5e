# The WAM-V in the VRX simulator, sailing under the helm. Its autopilot takes the `orders` topic.
# MOOS runs in real time, so keep Gazebo's real-time factor near 1.
/**:
  ros__parameters:
    navigation: gnss
    gnss_topic: /wamv/sensors/gps/gps/fix
    imu_topic: /wamv/sensors/imu/imu/data
    lat_origin: -33.724223  # of the world sydney_regatta; give your .moos file the same
    lon_origin: 150.679736
    post_navigation: true
    boat_length: 4.9
    use_sim_time: true
