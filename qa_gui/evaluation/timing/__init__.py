"""What `decoylens bench` times."""
