"""Bags as other people's tools write them, from lists of (time in s, topic, type, fields)."""

from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2

from promptdt_ros.data.bags.messages import COMMAND, JOINT_STATE, REWARD, types
from promptdt_ros.data.bags.options import Options
from promptdt_ros.data.convert import convert
from promptdt_ros.data.dataset import read_dataset
from promptdt_ros.robot.profile import Profile

SMALLEST = "name: my_arm\nrate_hz: 20\njoints: [a, b, c]\njoint_states: /joint_states\n"
ARM = Profile(name="my_arm", rate_hz=20, joints=("a", "b", "c"))
EPOCH = 1_700_000_000 * 10**9
SAMPLES = Path(__file__).parents[2] / "shared" / "samples"


def swing(time):
    return np.sin(time * np.array([1.0, 0.7, 0.4]))


def state(time, position, names="abc", topic="/joint_states", **more):
    fields = {"name": list(names), "position": position, "velocity": [], "effort": []}
    return time, topic, JOINT_STATE, fields | more


def states(start, end, pose=swing, rate=100, **more):
    times = np.arange(round(start * rate), round(end * rate)) / rate
    return [state(time, pose(time), **more) for time in times]


def command(time, values):
    return time, "/promptdt/applied_command", COMMAND, {"values": values}


def reward(time, value, done=False, success=False):
    return time, "/promptdt/reward", REWARD, {"value": value, "done": done, "success": success}


def encode(kind, fields, ros1=False):
    store, fields = types(ros1), dict(fields)
    for name in {"position", "velocity", "effort", "values"} & fields.keys():
        fields[name] = np.array(fields[name], dtype=float)
    if "header" in store.types[kind].__dataclass_fields__:
        time = divmod(round(fields.pop("stamp", 0) * 1e9), 10**9)
        stamp, frame = store.types["builtin_interfaces/msg/Time"](*time), fields.pop("frame", "")
        fields["header"] = store.types["std_msgs/msg/Header"](*[0] * ros1, stamp, frame)
    return bytes(
        (store.serialize_ros1 if ros1 else store.serialize_cdr)(store.types[kind](**fields), kind)
    )


def write_bag(path, events, storage="mcap", compression=None, in_order=True):
    """`compression` is a rosbag2 mode (file, message, storage) or a ROS 1 format (bz2, lz4)."""
    if ros1 := storage == "ros1":
        writer = rosbag1.Writer(path := path.with_suffix(".bag"))
        writer.chunk_threshold = 8000
        if compression:
            writer.set_compression(writer.CompressionFormat[compression.upper()])
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {
            topic: writer.add_connection(topic, kind, typestore=types(ros1))
            for topic, kind in dict.fromkeys(event[1:3] for event in events)
        }
        for time, topic, kind, fields in sorted(events, key=lambda e: e[0] * in_order):
            writer.write(connections[topic], EPOCH + round(time * 1e9), encode(kind, fields, ros1))
    return path


def converted(bag, profile=ARM, **options):
    """The episodes, and all that the user is told."""
    out = bag.parent / "converted.hdf5"
    result = convert([bag], out, profile, Options(**options), overwrite=True)
    return read_dataset(out).episodes, "\n".join(sum(result["notes"].values(), []))  # noqa: RUF017


def positions(episode):
    return episode.obs["joint_pos"]
