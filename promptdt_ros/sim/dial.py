"""Dial: the Jaco presses keys. Success is the code pressed by contact, and nothing else."""

import mujoco
import numpy as np

from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim import keypad
from promptdt_ros.sim.base import ArmEnv
from promptdt_ros.sim.jaco import HOME, MAX_SPEED, jaco_spec
from promptdt_ros.sim.tasks import Feedback, Goal, Split, format_point, parse_point

TEST_KEYS = "6790"
START_SPREAD = 0.2  # rad
TRAINING_SHIFT = 0.11  # m: as far as a key gets when the pad is moved 8 cm and turned 20°
POINT_TOLERANCE = 0.015  # m
LOW, HIGH = np.array([0.33, -0.2, 0.115]), np.array([0.6, 0.2, 0.36])  # where the tool works


def on_test_key(point: np.ndarray) -> bool:
    """Whether `point` is over a test key, with the keypad in its usual place."""
    offsets = np.abs([point[:2] - keypad.CENTRES[key] for key in TEST_KEYS])
    return bool((offsets.max(axis=1) <= keypad.HALF_WIDTH).any())


class DialEnv(ArmEnv):
    """Tasks: `417` is a code, `417@0.01,-0.02` shifts the pad, a third number turns it, and
    `x,y,z` is a point to go to."""

    camera, object_body = "front", "keypad"

    def __init__(
        self, profile: Profile | None = None, task: str = "", render_mode: str | None = None
    ) -> None:
        super().__init__(profile or load_profile("jaco_sim"), task, render_mode)
        spec = jaco_spec()
        keypad.add_keypad(spec)
        self._build(spec)
        self.keypad = keypad.Keypad(self.model, self.data)
        self._code, self._paid, self._pad = "", False, keypad.pose_after(np.zeros(3))

    @property
    def pressed(self) -> str:
        return self.keypad.pressed

    def draw_task(self, rng: np.random.Generator, split: Split) -> str:
        """Training shifts the pad, which puts goals anywhere but on the test keys."""
        if split == "test":
            return str(rng.choice(list(TEST_KEYS)))
        length = rng.choice(7, p=[0.25, 0.2, 0.1, 0.1, 0.1, 0.1, 0.15])
        while length == 0:
            if not on_test_key(point := rng.uniform(LOW, HIGH).round(4)):
                return format_point(point)
        while True:
            shift = rng.uniform(-TRAINING_SHIFT, TRAINING_SHIFT, 2).round(4)
            keys = [key for key, at in keypad.CENTRES.items() if not on_test_key(at + shift)]
            if keys:
                return f"{''.join(rng.choice(keys, length))}@{format_point(shift)}"

    def draw_start(self, rng: np.random.Generator) -> np.ndarray:
        """Also close above the keys, where the last run or the last demo leaves the arm."""
        q = HOME + rng.uniform(-1.3, 1.3, 6) * START_SPREAD
        if rng.random() < 0.35:
            point = rng.uniform(LOW, HIGH)
            point[2] = rng.choice([point[2], rng.uniform(0.097, 0.15)], p=[0.3, 0.7])
            for _ in range(16):  # in small steps, as a real motion would get there
                pose = self.profile.chain.pose(q)
                step = pose.joint_velocity(np.concatenate([point - pose.tool, np.zeros(3)]))
                q = q + step / max(1.0, np.abs(step).max() / 0.08)
        return q

    def place_object(self, pose: np.ndarray) -> None:
        """The pad stays there through every reset whose task names no other place."""
        self._pad = pose
        self.keypad.place(pose)
        mujoco.mj_kinematics(self.model, self.data)

    def _control(self, action: np.ndarray, steps: int) -> None:
        self.data.ctrl[:] = action.clip(-MAX_SPEED, MAX_SPEED)
        for done in range(0, steps, 5):
            mujoco.mj_step(self.model, self.data, min(5, steps - done))
            self.keypad.read()

    def feedback(self) -> Feedback:
        if not self.goals:
            return Feedback(0.0, False, False)
        if self._code:
            success = self.pressed == self._code
        else:
            error = np.linalg.norm(self.data.site("hand/tool").xpos - self.goals[0].point)
            success = bool(error < POINT_TOLERANCE) and not self.pressed
        reward, self._paid = float(success and not self._paid), self._paid or success
        # A finished task has the last key released, so that a run does not end leaning on it.
        done = (success and not self.keypad.down) or not self._code.startswith(self.pressed)
        return Feedback(reward, done, success)

    def restart_task(self) -> None:
        self.keypad.pressed, self._paid = "", False

    def _begin(self, start: np.ndarray | None) -> None:
        what, _, place = self.task.partition("@")
        mujoco.mj_resetData(self.model, self.data)
        self.keypad.reset()
        pad = keypad.pose_after(np.append(parse_point(place, 2, 3), 0)) if place else self._pad
        self.keypad.place(pad)
        spread = self.np_random.uniform(-START_SPREAD, START_SPREAD, 6)
        self.data.qpos[:6] = HOME + spread if start is None else start
        self._paid = False
        mujoco.mj_forward(self.model, self.data)
        if "," in what:
            self._code, self.goals = "", [Goal(parse_point(what, 3), press=False)]
        else:
            self._code = what and keypad.check_code(what)
            centres = [self.data.body(f"key_{key}").xpos[:2] for key in self._code]
            self.goals = [Goal(np.append(centre, keypad.TOP), press=True) for centre in centres]
