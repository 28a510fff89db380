"""ROS 2 nodes, their clients and the graph that they form."""
