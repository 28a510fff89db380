import pytest

from promptdt_ros.errors import MismatchError, SettingsError
from promptdt_ros.files import shipped
from promptdt_ros.robot.loading import load_profile
from promptdt_ros.robot.signature import Signature

SMALLEST = "name: my_arm\nrate_hz: 20\njoints: [a, b, c]\njoint_states: /joint_states\n"


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "arm.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_profile(path)

    return load


@pytest.mark.parametrize(
    "saved",
    [
        SMALLEST.encode("utf-8-sig"),
        SMALLEST.encode("utf-16"),
        SMALLEST.replace("\n", "\r\n"),
        SMALLEST.replace("20", "2e1"),
        SMALLEST.replace("20", "'20'"),
        SMALLEST.replace("/joint_states", "joint_states"),
        f"# a note\n---\n{SMALLEST}\n\n",
    ],
)
def test_a_profile_as_people_save_it_equals_the_clean_one(load, saved):
    assert load(saved) == load(SMALLEST)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SMALLEST + "rate_hz: 10\n", 'line 5: .*duplicate key "rate_hz"'),
        (
            SMALLEST + "limits: {acceleraton: 1}\n",
            "limits: unknown setting 'acceleraton'.*'acceleration'",
        ),
        (SMALLEST.replace("20", "0"), "rate_hz"),
        (SMALLEST.replace("20", ".nan"), "rate_hz"),
        (SMALLEST.replace("b,", "a,"), "'a' is listed twice"),
        (SMALLEST + "driver: {d: {sign: -1}}\n", "unknown joint 'd'"),
        (SMALLEST + "limits: {workspace: {min: [0, 0, 1], max: [1, 1, 0]}}\n", "min must be below"),
        (SMALLEST + "action: tool_velocity\n", "need kinematics"),
        (SMALLEST + "kinematics: {urdf: gone.urdf, tip: tool}\n", "gone.urdf"),
        (SMALLEST + "\tlimits: {}\n", "line 5"),
        ("extends: arm.yaml\n", "loops"),
        ("", "name: value"),
        ("a: " + "[" * 5000, "nesting"),
        ("# padding\n" * 10_000, "larger than the limit"),
        (b"name: \xe9\n", "arm.yaml"),
    ],
    ids=range(15),
)
def test_a_bad_profile_names_its_cause(load, content, cause):
    with pytest.raises(SettingsError, match=cause):
        load(content)


@pytest.mark.parametrize("path", sorted((shipped("config") / "robots").glob("*.yaml")), ids=str)
def test_only_hardware_names_outside_topics_and_it_is_safe_by_default(path):
    profile = load_profile(path)
    assert profile.topic(profile.command.topic).startswith("/") == (profile.simulation is None)
    if not profile.simulation:
        assert profile.command.type == "trajectory"
        assert profile.limits.workspace is None
        assert profile.speed_scale <= 0.25


def test_a_model_fits_whatever_the_topics_limits_and_command_type(jaco):
    assert Signature.of(load_profile("jaco2")).check(jaco, "model") is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("rate_hz: 10", "rate_hz"),
        ("kinematics: {tool: {xyz: [0, 0, -0.25]}}", "kinematics differ by 5. mm"),
        ("observation: {keys: [joint_pos]}", "observation"),
        ("joints: [a, b, c, d, e, f]", "its joints are"),
    ],
)
def test_a_model_is_refused_on_a_mismatch(jaco, write_profile, change, cause):
    with pytest.raises(MismatchError, match=cause):
        Signature.of(jaco).check(load_profile(write_profile(change)), "model")
