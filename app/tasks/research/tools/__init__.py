"""Searching, reading, calculating, citing and checking: what every model gets."""
