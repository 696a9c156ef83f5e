"""What the bridge knows of the helm, from its mail."""
