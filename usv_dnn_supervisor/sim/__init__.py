"""A simulated boat under a simulated helm, in batches or live on a socket."""
