"""The paper's model, for its one boat."""
