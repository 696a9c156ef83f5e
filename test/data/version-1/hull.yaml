# Clearpath Heron, a catamaran with two water jets. SI units; the keys are those of `boat.Hull`.
format_version: 1
length: 1.35
cruise_speed: 1.2  # assumed
hull:
  # From Clearpath's heron_simulator.
  surge_mass: 28
  sway_mass: 28
  yaw_inertia: 10
  surge_linear: 16.45
  surge_quadratic: 2.94
  sway_linear: 15.8
  sway_quadratic: 2.76
  yaw_linear: 6
  yaw_quadratic: 5
  # Assumed. The thrust gives a top speed of 1.7 m/s, and the arm suits a beam of 1 m.
  max_thrust: 36.5
  thruster_arm: 0.37
  reverse_share: 0.5
  actuator_lag: 0.2
  front_area: 0.15
  side_area: 0.25
