"""The checks of `usv-supervisor doctor`. They only listen, so they are safe under way."""
