# Rethink Sawyer behind ros2_control. No physical arm has been tried.
# Rethink's own driver is ROS 1, so this arm needs a bridge or a community ros2_control port.
name: sawyer
rate_hz: 20
joints: [right_j0, right_j1, right_j2, right_j3, right_j4, right_j5, right_j6]
joint_states: /joint_states

# The figures of sawyer_description.
kinematics:
  base: base
  links:
    - {xyz: [0, 0, 0.08], range: [-3.0503, 3.0503], speed: 1.74, effort: 80}
    - {xyz: [0.081, 0.05, 0.237], rpy: [-1.570796, 1.570796, 0], range: [-3.8095, 2.2736], speed: 1.328, effort: 80}
    - {xyz: [0, -0.14, 0.1425], rpy: [1.570796, 0, 0], range: [-3.0426, 3.0426], speed: 1.957, effort: 40}
    - {xyz: [0, -0.042, 0.26], rpy: [-1.570796, 0, 0], range: [-3.0439, 3.0439], speed: 1.957, effort: 40}
    - {xyz: [0, -0.125, -0.1265], rpy: [1.570796, 0, 0], range: [-2.9761, 2.9761], speed: 3.485, effort: 9}
    - {xyz: [0, 0.031, 0.275], rpy: [-1.570796, 0, 0], range: [-2.9761, 2.9761], speed: 3.485, effort: 9}
    - {xyz: [0, -0.11, 0.1053], rpy: [-1.570796, -0.17453, 3.1416], range: [-4.7124, 4.7124], speed: 4.545, effort: 9}
  tool: {xyz: [0, 0, 0.1895], rpy: [0, 0, 1.570796]}  # between the fingertips, 0.165 m past right_hand

observation: {keys: [tool_pos]}
action: tool_velocity

command:
  type: trajectory
  topic: /joint_trajectory_controller/joint_trajectory

# Arming is refused until you set the box that the elbow, wrist and tool stay in (m, base frame):
# limits:
#   workspace: {min: [-0.6, -0.2, 0.01], max: [0.6, 1.0, 1.0]}
