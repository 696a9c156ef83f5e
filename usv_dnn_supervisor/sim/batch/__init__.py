"""Many voyages at once, compiled, with no sockets."""
