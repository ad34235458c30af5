"""A stored table in the window: its rows, a query that the user can change, and a chart."""
