"""Reading a chain and its limits from a URDF. Meshes are never opened."""

from xml.etree import ElementTree

import numpy as np

from promptdt_ros.errors import SettingsError
from promptdt_ros.robot.kinematics import Link, Origin
from promptdt_ros.settings import suggest

MAX_BYTES = 16 * 2**20


def read_chain(
    urdf: str | bytes, base: str, tip: str, source: object
) -> tuple[dict[str, Link], np.ndarray]:
    """The moving joints from link `base` to link `tip`, and the tip's (4, 4) in the last one."""
    links, fixed = {}, np.eye(4)
    for joint in _joints_between(_parse(urdf, source), base, tip, source):
        where = f"{source}: joint '{joint.get('name')}'"
        place = {name: text.split() for name, text in _attributes(joint, "origin").items()}
        fixed = fixed @ Origin.parse(place, where).matrix()
        if joint.get("type") == "fixed":
            continue
        if joint.find("mimic") is not None:
            raise SettingsError(f"{where} mimics another; choose a tip before it")
        limit = _attributes(joint, "limit")
        bounded = joint.get("type") != "continuous"
        values = origin_of(fixed).model_dump() | {
            "axis": _attributes(joint, "axis").get("xyz", "1 0 0").split(),
            "type": joint.get("type"),
            "range": (limit.get("lower", 0), limit.get("upper", 0)) if bounded else None,
            "speed": limit.get("velocity"),
            # Exporters write 0 where they know no limit.
            "effort": limit["effort"] if limit.get("effort", "").strip("0.") else None,
        }
        links[joint.get("name", "")], fixed = Link.parse(values, where), np.eye(4)
    return links, fixed


def link_after(urdf: str | bytes, joint: str, source: object) -> str:
    """The link that `joint` moves."""
    children = {
        element.get("name", ""): _attributes(element, "child").get("link", "")
        for element in _parse(urdf, source).findall("joint")
    }
    if joint not in children:
        raise SettingsError(f"{source}: no joint '{joint}'; {suggest(joint, children)}")
    return children[joint]


def origin_of(matrix: np.ndarray) -> Origin:
    """A (4, 4) transform as xyz and rpy."""
    yaw = np.arctan2(matrix[1, 0], matrix[0, 0])
    # Roll from what is left after the yaw, which stays exact at a pitch of ±90°.
    rest = Origin(rpy=(0.0, 0.0, -yaw)).matrix() @ matrix
    rpy = np.arctan2(-rest[1, 2], rest[1, 1]), np.arctan2(-rest[2, 0], rest[0, 0]), yaw
    return Origin(xyz=tuple(matrix[:3, 3]), rpy=rpy)


def _parse(urdf: str | bytes, source: object) -> ElementTree.Element:
    if len(urdf) > MAX_BYTES:
        raise SettingsError(f"{source}: larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        robot = ElementTree.fromstring(urdf)
    except ElementTree.ParseError as error:
        raise SettingsError(f"{source}: not a URDF: {error}") from None
    if any("xacro" in element.tag for element in robot.iter()):
        raise SettingsError(f"{source}: a xacro file; expand it with: xacro FILE > arm.urdf")
    return robot


def _attributes(joint: ElementTree.Element, tag: str) -> dict[str, str]:
    element = joint.find(tag)
    return {} if element is None else element.attrib


def _joints_between(
    robot: ElementTree.Element, base: str, tip: str, source: object
) -> list[ElementTree.Element]:
    names = {link.get("name", "") for link in robot.findall("link")}
    for name in (base, tip):
        if name not in names:
            raise SettingsError(f"{source}: no link '{name}'; {suggest(name, names)}")
    by_child = {_attributes(joint, "child").get("link"): joint for joint in robot.findall("joint")}
    joints, link = [], tip
    while link != base:
        if link not in by_child:
            raise SettingsError(f"{source}: link '{tip}' does not hang from link '{base}'")
        joints.append(by_child.pop(link))
        link = _attributes(joints[-1], "parent").get("link", "")
    return joints[::-1]
