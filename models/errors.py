class ModelError(Exception):
    """A problem that the user can mend. The message is one line with the cause and the remedy."""


class Cancelled(Exception):
    """The caller asked the engine to stop."""
