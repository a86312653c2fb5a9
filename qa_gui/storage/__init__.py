"""Where things are kept: shipped resources, the cache folder and atomic writes."""
