"""Dataclasses without importing dataclasses, which alone takes several times as long as a lookup."""

TYPE_CHECKING = False


class _Borrowed:
    """An attribute that dataclasses.asdict, replace or fields reads, made when one of them first does."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: "type[_Fields]") -> object:
        import dataclasses

        fields = [(name, owner._types[name]) for name in owner.__match_args__]
        twin = dataclasses.make_dataclass(owner.__name__, fields, frozen=issubclass(owner, FrozenRecord))
        value = getattr(twin, self.name)
        if owner.__match_args__:
            setattr(owner, self.name, value)
        return value


if TYPE_CHECKING:
    from typing import ClassVar

    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_: object) -> object:
        return lambda cls: cls


class _Fields:
    """A subclass's annotations are its fields."""

    __match_args__: "ClassVar[tuple[str, ...]]" = ()
    _types: "ClassVar[dict[str, object]]" = {}  # noqa: RUF012
    __dataclass_fields__ = _Borrowed("__dataclass_fields__")
    __dataclass_params__ = _Borrowed("__dataclass_params__")

    def __init_subclass__(cls) -> None:
        cls._types = cls._types | cls.__annotations__
        type.__setattr__(cls, "__match_args__", tuple(cls._types))

    def __init__(self, *values: object, **named: object) -> None:
        names = self.__match_args__
        fields = dict(zip(names, values, strict=False), **named)
        if len(values) + len(named) != len(names) or fields.keys() != self._types.keys():
            raise TypeError(f"{type(self).__name__}() takes {', '.join(names)}")
        vars(self).update(fields)

    def _values(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, _Fields) and type(other) is type(self):
            return self._values() == other._values()
        return NotImplemented

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__match_args__)
        return f"{type(self).__name__}({fields})"


@dataclass_transform()
class Record(_Fields):
    """As @dataclass."""


@dataclass_transform(frozen_default=True)
class FrozenRecord(_Fields):
    """As @dataclass(frozen=True)."""

    def __hash__(self) -> int:
        return hash(self._values())

    def __setattr__(self, name: str, value: object = None) -> None:
        from dataclasses import FrozenInstanceError

        raise FrozenInstanceError(f"{type(self).__name__}.{name} is read-only")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name)
