"""Footnote behind the user's other programs: an MCP server, and a chat completions server on loopback."""
