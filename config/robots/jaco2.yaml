# Kinova Jaco2 (j2n6s300) behind ros2_control. No physical arm has been tried.
# Kinova's own driver is ROS 1, so this arm needs a bridge or a community ros2_control port.
name: jaco2
rate_hz: 20
joints: [j2n6s300_joint_1, j2n6s300_joint_2, j2n6s300_joint_3, j2n6s300_joint_4, j2n6s300_joint_5, j2n6s300_joint_6]
joint_states: /joint_states

# The figures of kinova_description's j2n6s300.
kinematics:
  base: j2n6s300_link_base
  links:
    - {xyz: [0, 0, 0.15675], rpy: [0, 3.141593, 0], type: continuous, speed: 0.62832, effort: 40}
    - {xyz: [0, 0.0016, -0.11875], rpy: [-1.570796, 0, 3.141593], range: [0.820305, 5.462881], speed: 0.62832, effort: 80}
    - {xyz: [0, -0.41, 0], rpy: [0, 3.141593, 0], range: [0.331613, 5.951573], speed: 0.62832, effort: 40}
    - {xyz: [0, 0.2073, -0.0114], rpy: [-1.570796, 0, 3.141593], type: continuous, speed: 0.83776, effort: 20}
    - {xyz: [0, -0.03703, -0.06414], rpy: [1.047198, 0, 3.141593], type: continuous, speed: 0.83776, effort: 20}
    - {xyz: [0, -0.03703, -0.06414], rpy: [1.047198, 0, 3.141593], type: continuous, speed: 0.83776, effort: 20}
  tool: {xyz: [0, 0.0024, -0.198], rpy: [3.141593, 0, 1.570796]}  # between the closed fingertips

# What the jaco_dial model was trained on: key tops at z = 0.10 m.
observation:
  presses:
    touch: 0.0995
    bottom: 0.094
    release: 0.106
    fingertips: [[0.004, 0, 0], [-0.002, -0.017, 0], [-0.002, 0.017, 0]]

command:
  type: trajectory
  topic: /joint_trajectory_controller/joint_trajectory

limits:
  link_radius: 0.055
  # Arming is refused until you set the box that the elbow, wrist and tool stay in (m, base frame):
  # workspace: {min: [-0.3, -0.5, 0.09], max: [0.7, 0.5, 0.9]}
