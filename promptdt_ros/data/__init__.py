"""Episodes, demos, prompts, datasets and bags."""
