"""The one exception that users are meant to see."""


class QgError(Exception):
    """A problem the user can fix. The message names the place and says what to do."""
