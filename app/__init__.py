"""Footnote: an offline research agent."""

__version__ = "0.3.0"
