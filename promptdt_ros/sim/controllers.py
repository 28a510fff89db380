"""How real controllers take commands, and which they reject.

Each function checks one message and returns a plan, which a controller follows until the next.
Positions and velocities here are the driver's own.
"""

from collections.abc import Callable, Sequence

import numpy as np

from promptdt_ros.errors import PromptDTError
from promptdt_ros.robot.commands import shortest_way
from promptdt_ros.robot.profile import Profile

# Joint positions, and s since the plan began, to joint velocities.
Plan = Callable[[np.ndarray, float], np.ndarray]
POSITION_GAIN = 20.0  # 1/s
SERVO_TIMEOUT = 0.1  # s


class Rejected(PromptDTError):
    """The controller would log this, and go on with what it had."""


def forward(profile: Profile, data: Sequence[float]) -> Plan:
    """A forward controller has no timeout: the last command holds for ever."""
    order = profile.command.joints or profile.driver_joints
    values = _by_name(profile, order, data)
    if profile.command.type == "velocity":
        return lambda q, age: values
    return lambda q, age: POSITION_GAIN * shortest_way(profile, q, values)


def trajectory(
    profile: Profile,
    names: Sequence[str],
    points: Sequence[tuple[float, Sequence[float], Sequence[float]]],
    start: float,
) -> Plan:
    """joint_trajectory_controller. Points are (time, positions, velocities), from `start` s on."""
    if sorted(names) != sorted(profile.driver_joints):
        raise Rejected("the trajectory's joints are not the controller's")
    if not points:
        raise Rejected("the trajectory is empty")
    times = start + np.array([point[0] for point in points])
    if any(points[-1][2]):
        raise Rejected("the last point's velocity is not zero")
    if times[-1] < 0:
        raise Rejected("the trajectory ends in the past")
    if (np.diff(times) <= 0).any():
        raise Rejected("the points' times do not strictly increase")
    path = [_by_name(profile, names, point[1]) for point in points]
    knots = np.array([min(0.0, times[0] - 1e-3), *times])

    def plan(q: np.ndarray, age: float) -> np.ndarray:
        if len(path) < len(knots):  # a new trajectory starts from the measured state
            path[:] = [q, *np.array(path) + q + shortest_way(profile, q, path[0]) - path[0]]
        leg = int(np.searchsorted(knots, age, "right"))
        if leg == len(knots):
            return POSITION_GAIN * shortest_way(profile, q, path[-1])
        slope = (path[leg] - path[leg - 1]) / (knots[leg] - knots[leg - 1])
        return slope + POSITION_GAIN * (path[leg - 1] + slope * (age - knots[leg - 1]) - q)

    return plan


def servo(profile: Profile, twist: Sequence[float], frame: str, age_on_arrival: float) -> Plan:
    """MoveIt Servo, whose input is unitless."""
    assert profile.kinematics
    if age_on_arrival >= SERVO_TIMEOUT:
        raise Rejected("the twist's stamp is stale")
    if frame != profile.kinematics.base:
        raise Rejected(f"the twist's frame is '{frame}', not '{profile.kinematics.base}'")
    if not (np.abs(twist) <= 1).all():
        raise Rejected("a unitless twist must lie between -1 and 1")
    scaled, (sign, offset) = np.repeat(profile.command.twist_scale, 3) * twist, profile.driver_map

    def plan(q: np.ndarray, age: float) -> np.ndarray:
        if age + age_on_arrival >= SERVO_TIMEOUT:
            return 0 * q
        return sign * profile.chain.pose(sign * q + offset).joint_velocity(scaled)

    return plan


def _by_name(profile: Profile, names: Sequence[str], values: Sequence[float]) -> np.ndarray:
    if len(values) != len(names):
        raise Rejected(f"{len(values)} values for {len(names)} joints")
    if not np.isfinite(values).all():
        raise Rejected("a value is not finite")
    return np.array([values[names.index(name)] for name in profile.driver_joints])
