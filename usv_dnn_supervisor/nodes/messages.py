"""Converts between the supervisor's named tuples and ROS messages, by the names of their fields."""

from collections.abc import Container
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, get_origin, get_type_hints

from usv_msgs import msg

from usv_dnn_supervisor.errors import InputError

_Record = TypeVar("_Record", bound=tuple[Any, ...])

_hints = cache(get_type_hints)
_SCALARS = (bool, int, float, str)


def check_fields(*record_types: Any) -> None:
    """Raises `InputError` unless the messages of the same names have just these records' fields."""
    for record in record_types:
        name = record.__name__.removesuffix("Estimate")
        fields = getattr(msg, name).get_fields_and_field_types()
        if set(fields) - {"turn"} != set(record._fields):
            raise InputError(f"usv_msgs/{name} is of another version: build it again")


def to_message(message_type: Any, record: Any, **others: Any) -> Any:
    """A message with all the fields of a named tuple, nested ones too, and these others.

    One of the others may stand for a field of the tuple, which is then not converted.
    """
    return fill(message_type(**others), record, others)


def fill(message: Any, record: Any, given: Container[str] = ()) -> Any:
    """Sets a message's fields to those of a named tuple, but for the `given` ones."""
    kinds = _kinds(message.__class__)
    for name, value in zip(record._fields, record, strict=True):
        if name in given:
            continue
        if kinds[name] in _SCALARS:  # a message takes no int or numpy number for a float
            setattr(message, name, kinds[name](value))
        elif hasattr(value, "_fields"):
            fill(getattr(message, name), value)
        else:
            setattr(message, name, [float(item) for item in value])
    return message


@cache
def _kinds(message_type: Any) -> dict[str, type]:
    blank = message_type()
    return {name: type(getattr(blank, name)) for name in blank.get_fields_and_field_types()}


@cache
def _flat_reader(record_type: Any) -> "attrgetter[Any] | None":
    """Reads all the fields at once, of a record with nothing nested."""
    flat = all(hint in _SCALARS for hint in _hints(record_type).values())
    return attrgetter(*record_type._fields) if flat else None


def from_message(record_type: type[_Record], message: Any) -> _Record:
    """The named tuple that a message holds; fields that the tuple lacks are passed over."""
    if read := _flat_reader(record_type):
        return record_type(*read(message))
    values = []
    for name, hint in _hints(record_type).items():
        value = getattr(message, name)
        if hasattr(hint, "_fields"):
            value = from_message(hint, value)
        elif get_origin(hint) is tuple:
            value = tuple(value)
        values.append(value)
    return record_type(*values)
