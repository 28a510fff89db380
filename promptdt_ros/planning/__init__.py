"""VIAS: choosing among skills with an LLM critic."""
