<?xml version="1.0"?>
<package format="3">
  <name>usv_dnn_supervisor</name>
  <version>0.2.0</version>
  <description>Predicts how a MOOS-IvP boat will track each turn, and retunes its helm.</description>
  <maintainer email="maintainers@example.invalid">The usv_dnn_supervisor maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>usv_msgs</exec_depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- onnxruntime is left to docs/install.md. Its rosdep key would replace the system's numpy, and
       would install a release that aborts on a Jetson in a low power mode. -->
  <exec_depend>python3-click</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pip</exec_depend>
  <exec_depend>python3-pyproj</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <!-- Reports and the compiled simulator. A boat can skip these: see docs/jetson.md. -->
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend condition="$ROS_DISTRO == humble">python3-numba</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
