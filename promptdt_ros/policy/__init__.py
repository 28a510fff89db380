"""Loading a model and stepping it, without torch."""
