"""What the tools share to read, score and replay a log."""
