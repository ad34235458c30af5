class KnowledgeBaseError(Exception):
    """A problem that the user can mend. The message is one line with the cause and the remedy."""
