"""Starting rclpy, the same way in every node and client."""

import os
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from promptdt_ros.files import shipped


def init(**options: Any) -> None:
    """`rclpy.init`, with signals left to the caller, and quicker discovery.

    Jazzy's own handlers sometimes hang an idle node, and would shut the context down before the
    guard could send its stop, or a client cancel its run.
    """
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(shipped("config") / "fastdds.xml"))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO, **options)
