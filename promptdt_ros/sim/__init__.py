"""Gymnasium environments, experts, scripted operators and rollouts."""
