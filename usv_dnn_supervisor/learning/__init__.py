"""Datasets, training and export of the networks."""
