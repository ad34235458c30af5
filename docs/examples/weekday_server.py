"""An MCP server with one tool. Add it with: footnote tool add calendar -- python weekday_server.py"""

from datetime import date

from mcp.server.mcpserver import MCPServer

server = MCPServer("calendar")


@server.tool()
def weekday(day: date) -> str:
    """The day of the week of a date."""
    return f"{day.day} {day:%B %Y} was a {day:%A}."


server.run()
