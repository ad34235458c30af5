"""Reviews a draft: finds its claims, and sets each against the libraries."""
