"""Converts between the supervisor's named tuples and ROS messages, by the names of their fields."""

from functools import cache
from typing import Any, TypeVar, get_origin, get_type_hints

from usv_msgs import msg

from usv_dnn_supervisor.errors import InputError

_Record = TypeVar("_Record", bound=tuple[Any, ...])

_hints = cache(get_type_hints)


def check_fields(*record_types: Any) -> None:
    """Raises `InputError` unless the messages of the same names have just these records' fields."""
    for record in record_types:
        name = record.__name__.removesuffix("Estimate")
        fields = getattr(msg, name).get_fields_and_field_types()
        if set(fields) - {"turn"} != set(record._fields):
            raise InputError(f"usv_msgs/{name} is of another version: build it again")


def to_message(message_type: Any, record: Any, **others: Any) -> Any:
    """A message with all the fields of a named tuple, nested ones too, and these others."""
    return _fill(message_type(**others), record)


def _fill(message: Any, record: Any) -> Any:
    for name, value in zip(record._fields, record, strict=True):
        if hasattr(value, "_fields"):
            _fill(getattr(message, name), value)
        elif isinstance(value, tuple):
            setattr(message, name, [float(item) for item in value])
        else:
            # A message takes no int or numpy number where it wants a float.
            setattr(message, name, type(getattr(message, name))(value))
    return message


def from_message(record_type: type[_Record], message: Any) -> _Record:
    """The named tuple that a message holds; fields that the tuple lacks are passed over."""
    values = []
    for name, hint in _hints(record_type).items():
        value = getattr(message, name)
        if hasattr(hint, "_fields"):
            value = from_message(hint, value)
        elif get_origin(hint) is tuple:
            value = tuple(value)
        values.append(value)
    return record_type(*values)
