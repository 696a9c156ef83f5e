# A boat whose navigation is in MOOS. Every parameter is listed in docs/ros.md.
/**:
  ros__parameters:
    moos_host: localhost
    moos_port: 9000
    mode: shadow
    # boat_length: 2.0  # m
