# Kinova Gen3 with 7 joints, behind ros2_kortex. No physical arm has been tried.
name: gen3
rate_hz: 20
joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6, joint_7]
joint_states: /joint_states

# The figures of kortex_description.
kinematics:
  links:
    - {xyz: [0, 0, 0.15643], rpy: [3.1416, 0, 0], type: continuous, speed: 1.3963, effort: 39}
    - {xyz: [0, 0.005375, -0.12838], rpy: [1.5708, 0, 0], range: [-2.24, 2.24], speed: 1.3963, effort: 39}
    - {xyz: [0, -0.21038, -0.006375], rpy: [-1.5708, 0, 0], type: continuous, speed: 1.3963, effort: 39}
    - {xyz: [0, 0.006375, -0.21038], rpy: [1.5708, 0, 0], range: [-2.57, 2.57], speed: 1.3963, effort: 39}
    - {xyz: [0, -0.20843, -0.006375], rpy: [-1.5708, 0, 0], type: continuous, speed: 1.2218, effort: 9}
    - {xyz: [0, 0.000175, -0.10593], rpy: [1.5708, 0, 0], range: [-2.09, 2.09], speed: 1.2218, effort: 9}
    - {xyz: [0, -0.10593, -0.000175], rpy: [-1.5708, 0, 0], type: continuous, speed: 1.2218, effort: 9}
  tool: {xyz: [0, 0, -0.061525], rpy: [3.141593, 0, 0]}  # the bare flange: add your tool's length

command:
  type: trajectory  # the driver accepts joint velocities, and ignores them
  topic: /joint_trajectory_controller/joint_trajectory

# With a Robotiq 2F-85:
# gripper:
#   joint: robotiq_85_left_knuckle_joint
#   open: 0.0
#   closed: 0.8
#   topic: /robotiq_gripper_controller/gripper_cmd

limits:
  joint_speed: 0.8727  # the driver's joint_limits.yaml is stricter than its URDF
  # Arming is refused until you set the box that the elbow, wrist and tool stay in (m, base frame):
  # workspace: {min: [-0.4, -0.5, 0.05], max: [0.8, 0.5, 1.0]}
