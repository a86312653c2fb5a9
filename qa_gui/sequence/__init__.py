"""What a sequence predicts about its structure, from any of several sources."""
