# colcon stops at the first package.xml that it finds, and would miss usv_msgs inside this package.
build:
  base-paths: [., usv_msgs]
list:
  base-paths: [., usv_msgs]
test:
  base-paths: [., usv_msgs]
  return-code-on-test-failure: true
