"""What `decoylens bench` times in the window."""
