"""Running one node as a process: `python -m promptdt_ros.nodes.main guard`."""

import gc
import importlib
import os
import signal
import sys

from promptdt_ros.errors import PromptDTError, explain_missing_packages

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main(name: str) -> None:
    """Spin `promptdt_ros.nodes.<name>.create()` until a signal comes."""
    # Until the node spins it has moved nothing, so a signal may end the process on the spot.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # what start-up makes is kept, so searching it for garbage only costs time
    _spin(name)
    # DDS says goodbye, and deletes its shared memory, only once the node has been collected.
    gc.unfreeze()
    gc.collect()
    sys.stdout.flush()
    os._exit(0)  # all is closed; do not wait for the viewer's thread or the interpreter's teardown


def _spin(name: str) -> None:
    import rclpy
    from rclpy.experimental import EventsExecutor

    from promptdt_ros.nodes import middleware

    middleware.init()
    try:
        with explain_missing_packages():
            node = importlib.import_module(f"promptdt_ros.nodes.{name}").create()
    except PromptDTError as error:
        sys.exit(f"{name}: error: {error}")
    gc.freeze()
    gc.enable()
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, _: signals.append(received))
    # Several times cheaper for each message than the default executor.
    executor = EventsExecutor()
    executor.add_node(node)
    try:
        while not signals:
            executor.spin_once(0.1)
    finally:
        node.close()
        executor.remove_node(node)
        node.destroy_node()
        rclpy.try_shutdown()
        del executor  # PyOpenGL keeps a traceback from its import, and with it this frame


if __name__ == "__main__":
    main(sys.argv[1])
