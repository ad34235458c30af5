"""Questions, claims and reports: what the agent can do with the libraries."""
