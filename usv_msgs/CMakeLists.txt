cmake_minimum_required(VERSION 3.16)
project(usv_msgs)

find_package(ament_cmake REQUIRED)
# The ROS wheels have no setup script to put their prefix on the path.
get_filename_component(ros_prefix "${ament_cmake_DIR}/../../.." ABSOLUTE)
string(JOIN ":" prefixes $ENV{AMENT_PREFIX_PATH} "${ros_prefix}")
set(ENV{AMENT_PREFIX_PATH} "${prefixes}")
find_package(rosidl_default_generators REQUIRED)

file(GLOB messages RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages})

ament_export_dependencies(rosidl_default_runtime)
ament_package()

if(SKBUILD)
  # With two sets of metadata, pip would uninstall by ament's and leave files behind.
  install(CODE [[
    file(GLOB stale "${CMAKE_INSTALL_PREFIX}/lib/python*/site-packages/usv_msgs-*.egg-info")
    file(REMOVE_RECURSE ${stale})
  ]])
endif()
