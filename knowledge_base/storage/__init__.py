"""How libraries lie on disk."""
