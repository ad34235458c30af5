"""Saved conversations, and their exports."""

from app.history.database import FORMAT_VERSION, Conversation, History, group_branches

__all__ = ["FORMAT_VERSION", "Conversation", "History", "group_branches"]
