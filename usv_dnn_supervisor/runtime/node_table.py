"""Which nodes there are, and in which processes they run: for the launch files and the CLI."""

NODES = {
    "nav_ingest": "NavIngest",
    "level_predictor": "LevelPredictorNode",
    "los_estimator": "LosEstimatorNode",
    "los_publisher": "LosPublisher",
    "heading_trim": "HeadingTrim",
    "moos_bridge": "MoosBridge",
}

# The bridge is apart, so that it outlives the rest and can put the mission's settings back.
BRIDGE = "moos_bridge"
PROCESSES = {
    BRIDGE: ("moos_bridge",),
    "turn_supervisor": tuple(name for name in NODES if name != BRIDGE),
}

REFUSED = 1  # the exit status for bad input, which another start would not cure
CRASHED = 70  # and for a fault of ours, after which a process is started again
RESPAWN_DELAY_S = 1.0
