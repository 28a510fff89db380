# A start for any ros2_control arm. Copy this file, and edit the lines marked EDIT.
name: my_arm
rate_hz: 20
joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6]  # EDIT: from the base to the tip
joint_states: /joint_states

kinematics:
  topic: /robot_description  # or `urdf: my_arm.urdf`, which also works with the arm switched off
  base: base_link  # EDIT
  tip: tool0  # EDIT
  tool: {xyz: [0, 0, 0]}  # EDIT: the fingertip in the tip's frame, m

command:
  type: trajectory
  topic: /joint_trajectory_controller/joint_trajectory  # EDIT

# EDIT: arming is refused until you set the box that the elbow, wrist and tool stay in (m, base frame).
# limits:
#   workspace: {min: [-0.3, -0.5, 0.05], max: [0.7, 0.5, 0.9]}
