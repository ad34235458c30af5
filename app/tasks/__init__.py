"""Tasks: each offers the actions that are possible now, and carries them out."""
