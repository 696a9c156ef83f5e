"""The one exception that reaches a user as a line of text and not as a traceback."""


class InputError(Exception):
    """A file, a parameter or a model is unusable; the message names it and says what is right."""
