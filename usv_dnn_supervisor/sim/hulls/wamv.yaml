# WAM-V 16, a catamaran with two fixed stern thrusters. SI units; the keys are those of `boat.Hull`.
format_version: 1
length: 4.9
cruise_speed: 1.8  # assumed
hull:
  # From the VRX simulator.
  surge_mass: 180
  sway_mass: 180
  yaw_inertia: 446
  surge_linear: 100
  surge_quadratic: 150
  sway_linear: 100
  sway_quadratic: 100
  yaw_linear: 800
  yaw_quadratic: 800
  thruster_arm: 1.03
  # Assumed. The thrust gives a top speed of 2.5 m/s.
  max_thrust: 1190
  reverse_share: 0.4
  actuator_lag: 0.3
  front_area: 1.0
  side_area: 2.0
