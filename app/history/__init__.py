"""Saved conversations, their exports, and their lock."""

from app.history.database import FORMAT_VERSION, Conversation, History, group_branches
from app.history.file import HistoryLocked
from app.history.matches import Match

__all__ = ["FORMAT_VERSION", "Conversation", "History", "HistoryLocked", "Match", "group_branches"]
