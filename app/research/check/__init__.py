"""Judges statements against their evidence. Nothing here edits one."""
