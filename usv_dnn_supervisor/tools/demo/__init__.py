"""The paper's experiment, on simulated vessels, through the real nodes and a socket."""
