"""Subscriptions that are emptied in batches, as bytes, each message with its time of arrival."""

from typing import Any, NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

DEPTH = 4000  # messages: 4 s at 1 kHz may wait while the disk stalls


class Tapped(NamedTuple):
    time: int  # ns on the wall clock, when the middleware received it
    topic: str
    content: bytes


class Taps:
    """They belong to a node that no executor spins, since the events executor drops the times."""

    def __init__(self, owner: Node, topics: dict[str, Any]) -> None:
        """`topics` gives each topic's message class."""
        self._kinds = topics
        self._node = Node(
            f"_{owner.get_name()}_taps",
            namespace=owner.get_namespace(),
            use_global_arguments=False,
            start_parameter_services=False,
        )
        self._names = {topic: owner.resolve_topic_name(topic) for topic in topics}
        self._subscriptions = {t: self._subscribe(t, ReliabilityPolicy.RELIABLE) for t in topics}
        self._kept: list[Tapped] = []

    def adapt(self) -> None:
        """Reliable, so that nothing is lost, unless a publisher is best-effort and goes unheard."""
        effort = ReliabilityPolicy.BEST_EFFORT
        for topic, old in self._subscriptions.items():
            publishers = self._node.get_publishers_info_by_topic(self._names[topic])
            offered = {publisher.qos_profile.reliability for publisher in publishers}
            if effort in offered and old.qos_profile.reliability != effort:
                self._kept = self.take()
                self._subscriptions[topic] = self._subscribe(topic, effort)
                self._node.destroy_subscription(old)

    def take(self) -> list[Tapped]:
        """All that has come since the last call, in order of arrival."""
        batch, self._kept = self._kept, []
        for topic, subscription in self._subscriptions.items():
            with subscription.handle:
                while taken := subscription.handle.take_message(subscription.msg_type, True):
                    batch.append(Tapped(taken[1]["received_timestamp"], topic, taken[0]))
        return sorted(batch, key=lambda message: message.time)

    def destroy(self) -> None:
        self._node.destroy_node()

    def _subscribe(self, topic: str, reliability: ReliabilityPolicy) -> Any:
        return self._node.create_subscription(
            self._kinds[topic],
            self._names[topic],
            lambda _: None,
            QoSProfile(depth=DEPTH, reliability=reliability),
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=True,
        )
