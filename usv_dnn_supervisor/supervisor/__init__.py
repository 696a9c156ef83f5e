"""The boat estimate, the two networks and the decision, as plain objects."""
