"""The parameters, the node table, and starting and stopping the processes."""
