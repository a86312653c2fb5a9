"""Wrong models of a known structure, for lessons, the demo and benchmarks."""
