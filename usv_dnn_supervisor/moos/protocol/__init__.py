"""The MOOS wire protocol, its two clients, and the helm's strings."""
