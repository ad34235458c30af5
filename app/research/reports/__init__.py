"""Summaries and reports: a plan, and runs of the loop that read all that it names."""
