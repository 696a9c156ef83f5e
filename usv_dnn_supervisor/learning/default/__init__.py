"""The default model, for any boat."""
