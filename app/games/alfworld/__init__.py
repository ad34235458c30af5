"""ALFWorld: household tasks as text games, played on TextWorld's engine."""
