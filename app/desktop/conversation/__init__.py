"""Runs as the window holds and shows them: steps, answers and branches."""
