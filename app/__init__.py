"""Footnote: an offline research agent."""

__version__ = "0.2.0"
