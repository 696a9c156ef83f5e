"""The operator's tools: one module or package for each command."""
