"""What a step of gathering can do. Each action has a grammar and a typed result."""
