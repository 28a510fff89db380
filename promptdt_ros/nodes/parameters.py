"""ROS parameters from a Settings class, so that type, default, range and description stand once."""

from collections.abc import Collection
from typing import Annotated, Generic, TypeVar

from pydantic import Field
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from promptdt_ros.errors import SettingsError
from promptdt_ros.settings import Settings


class NodeSettings(Settings):
    profile: Annotated[str, Field(description="Robot profile: a YAML file or a shipped name")] = (
        "jaco_sim"
    )
    lockstep: Annotated[bool, Field(description="Step with the simulator, not the clock")] = False


Values = TypeVar("Values", bound=NodeSettings)


class Parameters(Generic[Values]):
    """Declares the fields of `kind`. Those named in `live` may change while the node runs."""

    def __init__(self, node: Node, kind: type[Values], live: Collection[str] = ()) -> None:
        # rclpy silently ignores a misspelt parameter, and has no public list of those given.
        given = node._parameter_overrides.items()
        values = {name: p.value for name, p in given if not node.has_parameter(name)}
        self.values = kind.parse(values, "parameters")
        for name, field in kind.model_fields.items():
            descriptor = _descriptor(field, read_only=name not in live)
            node.declare_parameter(name, getattr(self.values, name), descriptor, True)
        node.add_on_set_parameters_callback(self._on_set)

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        values = self.values.model_dump()
        values |= {p.name: p.value for p in parameters if p.name in values}
        try:
            self.values = self.values.parse(values, "parameters")
        except SettingsError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _descriptor(field: FieldInfo, read_only: bool) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=field.description, read_only=read_only)
    bounds = [getattr(m, end) for end in ("ge", "le") for m in field.metadata if hasattr(m, end)]
    if bounds and field.annotation is int:
        descriptor.integer_range = [IntegerRange(from_value=bounds[0], to_value=bounds[1])]
    elif bounds:
        low, high = map(float, bounds)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
