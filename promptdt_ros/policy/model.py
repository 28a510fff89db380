"""Loading a model folder."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING

from promptdt_ros.errors import MismatchError, ModelError, SettingsError
from promptdt_ros.files import shipped
from promptdt_ros.policy.card import CARD, FORMAT_VERSION, PROMPT, STEP, Card
from promptdt_ros.robot.profile import Profile
from promptdt_ros.settings import suggest

if TYPE_CHECKING:
    import onnxruntime

SIMULATED = "simulation.yaml"  # in the folder of a model whose robot is not a shipped one


def find_model(name: str | Path) -> Path:
    """The folder itself, or the shipped model with that name."""
    known = {path.parent.name: path.parent for path in shipped("models").glob(f"*/{CARD}")}
    folder = Path(name).expanduser()
    if not (folder / CARD).is_file() and str(name) in known:
        return known[str(name)]
    if not folder.is_dir():
        raise ModelError(f"no model folder or name '{name}'; {suggest(str(name), known)}")
    return folder.absolute()


class Model:
    """A model folder whose files are checked against their hashes."""

    def __init__(self, name: str | Path) -> None:
        self.folder = find_model(name)
        try:
            values = json.loads(self._read(CARD))
            if (version := values["format_version"]) > FORMAT_VERSION:
                raise ModelError(f"{self.folder}: format {version} needs a newer promptdt_ros")
            self.card = Card.parse(values, CARD)
        except (ValueError, KeyError, TypeError, SettingsError) as error:
            raise ModelError(f"model {self.folder} is damaged: {CARD}: {error}") from None
        for file in {PROMPT, STEP, *self.card.sha256}:
            if hashlib.sha256(self._read(file)).hexdigest() != self.card.sha256.get(file):
                raise ModelError(f"model {self.folder} is damaged: {file} fails its checksum")

    @property
    def demos(self) -> Path:
        """The folder of this model's demos or, if it has none, of those shipped for its robot."""
        if not (own := self.folder / "demos").is_dir():
            for folder in sorted(shipped("models").glob("*/demos")):
                if json.loads(folder.with_name(CARD).read_bytes())["robot"] == self.card.robot:
                    return folder
        return own

    @property
    def robot(self) -> str | Path:
        """The profile that the model was trained on."""
        return own if (own := self.folder / SIMULATED).is_file() else self.card.robot

    def check(self, profile: Profile) -> None:
        if not self.card.signature:
            raise MismatchError(f"model '{self.folder.name}' was not trained for a robot profile")
        self.card.signature.check(profile, f"model '{self.folder.name}'")
        for key, sensor in self.card.sensors.items():
            if (shape := key in profile.streams and profile.streams[key].shape) != sensor.shape:
                raise MismatchError(
                    f"model '{self.folder.name}' takes {key} of shape {sensor.shape}, and profile "
                    f"'{profile.name}' gives {shape or 'none'}"
                )

    def session(self, file: str) -> "onnxruntime.InferenceSession":
        import onnxruntime  # here, since most nodes only read the card

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a step is over before a second thread would wake
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(self._read(file), options, ["CPUExecutionProvider"])

    def _read(self, file: str) -> bytes:
        try:
            return (self.folder / file).read_bytes()
        except OSError as error:
            raise ModelError(f"model {self.folder} is damaged: {file}: {error.strerror}") from None
