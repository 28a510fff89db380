"""The transformer, its batches, training and export."""
