"""Saved conversations, their exports, and their lock."""

from app.history.database import FORMAT_VERSION, Conversation, History, group_branches
from app.history.file import HistoryLocked

__all__ = ["FORMAT_VERSION", "Conversation", "History", "HistoryLocked", "group_branches"]
