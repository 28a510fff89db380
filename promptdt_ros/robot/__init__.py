"""Profiles, kinematics, joint states, observations, command encodings and safety rules."""
