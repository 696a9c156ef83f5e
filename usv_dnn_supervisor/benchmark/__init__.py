"""Our models against the stock settings, tuned rivals and hindsight, on a fixed test set."""
