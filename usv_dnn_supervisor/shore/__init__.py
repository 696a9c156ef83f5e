"""The operator's tools ashore: they work on missions and logs, never on a live boat."""
