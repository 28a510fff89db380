"""dm_control's Jaco2 in an empty scene, with velocity actuators and a closed, rigid hand."""

from importlib.resources import files

import mujoco
import numpy as np

JOINTS = [f"joint_{number}" for number in range(1, 7)]
HOME = np.array([-3.282, 3.576, 1.705, -0.351, -4.795, 1.174])  # hand down, above the keypad
MAX_SPEED = np.deg2rad([36, 36, 36, 48, 48, 48])
MAX_TORQUE = [30.5, 30.5, 30.5, 6.8, 6.8, 6.8]
VELOCITY_GAIN = 500
FINGERS_CLOSED = 1.35  # rad


def jaco_spec() -> mujoco.MjSpec:
    # Reading the files, and not importing dm_control's classes, saves a second at start-up.
    folder = files("dm_control") / "third_party" / "kinova"
    spec = mujoco.MjSpec.from_file(str(folder / "jaco_arm.xml"))
    hand = _rigid_hand(mujoco.MjSpec.from_file(str(folder / "jaco_hand.xml")))
    spec.site("wristsite").attach_body(hand.body("hand"), "hand/", "")
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for joint, torque in zip(JOINTS, MAX_TORQUE):
        actuator = spec.add_actuator(
            name=joint,
            target=joint,
            trntype=mujoco.mjtTrn.mjTRN_JOINT,
            biastype=mujoco.mjtBias.mjBIAS_AFFINE,
            forcerange=[-torque, torque],
        )
        actuator.gainprm[0], actuator.biasprm[2] = VELOCITY_GAIN, -VELOCITY_GAIN
    spec.option.timestep = 0.002
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    _add_room(spec)
    return spec


def _rigid_hand(hand: mujoco.MjSpec) -> mujoco.MjSpec:
    """Actuated fingers splay on a key, so the finger joints are turned into fixed angles."""
    closed = np.array([np.cos(FINGERS_CLOSED / 2), 0, 0, np.sin(FINGERS_CLOSED / 2)])
    for number in (1, 2, 3):
        finger = hand.body(f"b_finger_{number}")
        mujoco.mju_mulQuat(finger.quat, finger.quat.copy(), closed)
        hand.joint(f"finger_{number}").delete()
    pinch = hand.site("pinchsite")
    offset = np.zeros(3)
    mujoco.mju_rotVecQuat(offset, np.array([0, -0.015, 0.005]), pinch.quat)
    hand.body("hand").add_site(name="tool", pos=pinch.pos + offset, quat=pinch.quat, group=4)
    return hand


def _add_room(spec: mujoco.MjSpec) -> None:
    floor = {"size": [4, 4, 0.1], "rgba": [0.72, 0.75, 0.8, 1], "contype": 0, "conaffinity": 1}
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, **floor)
    spec.worldbody.add_light(pos=[0.2, -0.8, 1.6], dir=[0.1, 0.5, -1], diffuse=[0.45] * 3)
    spec.worldbody.add_camera(
        name="front", pos=[0.50, -0.72, 0.66], quat=[0.881, 0.465, 0.042, 0.079], fovy=42
    )
    spec.visual.headlight.ambient = [0.35] * 3
