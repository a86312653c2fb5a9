"""What only developers run: fitting and benchmarks."""
