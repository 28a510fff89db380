"""A demo as a Prompt message, and back."""

import numpy as np

from promptdt_ros.data.episode import Episode
from promptdt_ros.errors import DataError
from promptdt_ros.msg import Prompt
from promptdt_ros.robot.profile import Profile


def to_message(name: str, demo: Episode, profile: Profile) -> Prompt:
    return Prompt(
        name=name,
        rate_hz=profile.rate_hz,
        joints=profile.joints,
        joint_pos=demo.obs["joint_pos"].ravel().tolist(),
        actions=demo.actions.ravel().tolist(),
        rewards=[] if demo.rewards is None else demo.rewards.tolist(),
    )


def from_message(message: Prompt, profile: Profile) -> Episode:
    if not message.joint_pos:
        raise DataError("no demo is in use: name one, or record one first")
    joint_pos, actions, rewards = map(
        np.array, (message.joint_pos, message.actions, message.rewards)
    )
    steps = len(joint_pos) / len(profile.joints)
    if (
        tuple(message.joints) != profile.joints
        or len(actions) != steps * profile.action_size
        or len(rewards) not in (0, steps)
        or steps % 1
        or not np.isfinite([*joint_pos, *actions, *rewards]).all()
    ):
        raise DataError(f"prompt '{message.name}' does not fit profile '{profile.name}'")
    obs = {"joint_pos": joint_pos.reshape(int(steps), -1)}
    return Episode(obs, actions.reshape(int(steps), -1), rewards if len(rewards) else None)
