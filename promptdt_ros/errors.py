"""Mistakes that a user can fix. Commands and nodes show these as one line, with no traceback."""


class PromptDTError(Exception):
    """Base class. The message names the cause."""


class SettingsError(PromptDTError):
    """A profile, settings file, option or launch argument is wrong."""


class DataError(PromptDTError):
    """A demo, dataset or bag is missing, damaged or empty."""


class ModelError(PromptDTError):
    """A model is missing or damaged."""


class MismatchError(PromptDTError):
    """A demo, dataset or model belongs to another robot, or asks for what it cannot do."""


class GraphError(PromptDTError):
    """A node did not start, did not answer, or refused a request."""
