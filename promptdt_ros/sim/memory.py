"""Dial from memory: a key lights up, goes dark, and must be pressed long after, on a cue."""

import mujoco
import numpy as np

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.profile import Profile
from promptdt_ros.sim import keypad
from promptdt_ros.sim.dial import DialEnv
from promptdt_ros.sim.tasks import Split

LIT, DARK = 8, (100, 112)  # steps; the least and the most
LIGHT, GO, WAIT = (1.0, 0.15, 0.1, 1.0), (0.1, 0.4, 1.0, 1.0), (0.15, 0.15, 0.15, 1.0)


class MemoryEnv(DialEnv):
    """A task is one key; with none, each reset draws one. Time starts with the first command.

    Until the lamp beside the pad turns blue, the arm is held, so its pose cannot store the answer.
    """

    object_body, prompted = "", False

    def __init__(
        self, profile: Profile | None = None, task: str = "", render_mode: str | None = None
    ) -> None:
        super().__init__(profile or load_profile("jaco_memory_sim"), task, render_mode)
        self._key, self._steps_awake, self._dark = "0", 0.0, 0

    def _furnish(self, spec: mujoco.MjSpec) -> None:
        lamp = {
            "pos": [0.56, -0.105, 0.09],
            "size": [0.03, 0.03, 0.01],
            "contype": 0,
            "conaffinity": 0,
        }
        spec.worldbody.add_geom(name="lamp", type=mujoco.mjtGeom.mjGEOM_BOX, **lamp)
        # From the far side and low, so that the waiting hand hides no key.
        spec.worldbody.add_camera(
            name="sensor", pos=[0.7, 0, 0.36], quat=[0.663, 0.246, 0.246, 0.663], fovy=56
        )

    def draw_task(self, rng: np.random.Generator, split: Split) -> str:
        """The camera shows the task, so no key is held out."""
        return str(rng.choice(list(keypad.DIGITS)))

    def draw_start(self, rng: np.random.Generator) -> None:  # type: ignore[override]
        return None

    @property
    def held(self) -> bool:
        return self._steps_awake < LIT + self._dark

    def _control(self, action: np.ndarray, steps: int) -> None:
        if not self.held:
            super()._control(action, steps)
        elif self.commanded:
            self._steps_awake += steps * self.model.opt.timestep * self.profile.rate_hz + 1e-9
            self._light()

    def _light(self) -> None:
        lit = self._steps_awake < LIT
        self.model.geom(f"key_{self._key}").rgba = LIGHT if lit else keypad.KEY_COLOUR
        self.model.geom("lamp").rgba = WAIT if self.held else GO

    def _begin(self, start: np.ndarray | None) -> None:
        if self.task not in ("", *keypad.DIGITS):
            raise SettingsError(f"a task from memory is one digit, not '{self.task}'")
        self.model.geom(f"key_{self._key}").rgba = keypad.KEY_COLOUR
        super()._begin(start)
        self._key = self.task or self.draw_task(self.np_random, "test")
        self._steps_awake, self._dark = 0.0, int(self.np_random.integers(*DARK, endpoint=True))
        self._light()
