"""The command line. It computes nothing."""
