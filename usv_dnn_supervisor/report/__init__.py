"""The tables, charts and the one self-contained page that show voyages to people."""
