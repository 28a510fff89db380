# Meta-World's Sawyer, which follows Cartesian commands. Its zeros and signs are those of Rethink's URDF.
extends: sawyer
name: sawyer_sim
joint_states: joint_states
command: {type: twist, topic: delta_twist_cmds}
gripper: {joint: r_close, open: 0.0, closed: 0.04, type: topic, topic: gripper_commands}
limits:
  workspace: {min: [-0.7, -0.5, 0.005], max: [0.7, 1.0, 1.2]}
simulation: {env: reach}
