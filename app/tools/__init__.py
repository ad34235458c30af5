"""The user's own tools, which the agent may call: Python functions, and those of local MCP servers."""

from app.tools.functions import function_tool
from app.tools.tool import Approve, Tool, ToolCall, ToolFailed

__all__ = ["Approve", "Tool", "ToolCall", "ToolFailed", "function_tool"]
