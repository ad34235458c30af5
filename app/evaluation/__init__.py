"""Data sets, scores and reports."""
