# Viknes 830, a motor boat with one propeller and a rudder.
# SI units; the keys are those of `boat.Hull`.
format_version: 1
length: 8.45
cruise_speed: 3.0  # assumed
hull:
  # From ViknesParams in NTNU's colav-simulator.
  surge_mass: 3980
  sway_mass: 3980
  yaw_inertia: 19703
  surge_linear: 50
  surge_quadratic: 135
  sway_linear: 200
  sway_quadratic: 2000
  yaw_linear: 1281
  yaw_quadratic: 0
  yaw_cubic: 3224
  max_thrust: 13100
  rudder_force: 645
  rudder_arm: 4.0
  # Assumed.
  max_rudder_rate: 100
  actuator_lag: 0.2
  front_area: 4.0
  side_area: 11.0
