"""The ReAct loop, its steps and events, and the methods built from it."""
