"""The errors that the product raises on purpose. Each message is one line for the user."""


class TuneitError(Exception):
    """Something the user can put right."""


class UsageError(TuneitError):
    """An argument is wrong, whatever the input."""


class MidiError(TuneitError):
    """A file cannot be used as a song."""


class ModelError(TuneitError):
    """A model folder is incomplete, damaged or too new."""


class DeviceError(TuneitError):
    """The requested device cannot run the models."""
