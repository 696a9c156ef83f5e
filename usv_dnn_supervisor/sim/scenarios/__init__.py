"""What is sailed: boats, missions and weather."""
