"""Following a voyage, the networks, and the decision for each turn."""
