"""The browser console: see the arm, teach it and run it, through the graph's public names."""

from promptdt_ros.nodes.console.node import ConsoleNode

create = ConsoleNode
