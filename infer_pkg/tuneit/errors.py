"""The errors that the product raises on purpose. Each message is one line for the user."""

from numbers import Real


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


def whole_number(name: str, value: object, least: int | None = None) -> int:
    """An argument as an int. numpy's integers will do, and so will 2.0."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0:
        raise UsageError(f"{name} must be a whole number, not {value!r}")
    number = int(value)  # type: ignore[call-overload]
    if least is not None and number < least:
        raise UsageError(f"{name} must be at least {least}, not {number}")
    return number
