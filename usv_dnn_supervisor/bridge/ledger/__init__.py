"""The mission's settings that are owed to a helm, and where they are saved."""
