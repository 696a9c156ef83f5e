# Maritime Robotics Otter, a catamaran with two propellers and 25 kg of payload.
# SI units; the keys are those of `boat.Hull`.
format_version: 1
length: 2.0
cruise_speed: 1.5  # assumed
hull:
  # From otter.py in Fossen's PythonVehicleSimulator.
  surge_mass: 85.5  # 80 kg, and a tenth of the bare hull's 55 kg as added mass
  sway_mass: 162.5  # 80 kg, and one and a half times the bare hull
  yaw_inertia: 41.4
  surge_linear: 77.6  # the bollard pull over the top speed of 6 knots
  surge_quadratic: 0
  sway_linear: 0
  yaw_linear: 41.4  # a time constant of 1 s
  yaw_quadratic: 414
  max_thrust: 239.4  # 24.4 kgf
  reverse_share: 0.56  # 13.6 kgf astern
  thruster_arm: 0.395
  actuator_lag: 1.0
  # Assumed. The sway damping is the cross-flow drag of its 0.195 m draught at a coefficient of 1.2.
  sway_quadratic: 240
  front_area: 0.4
  side_area: 0.7
