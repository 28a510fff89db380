"""Result tables and speed benchmarks."""
