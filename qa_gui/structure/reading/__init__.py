"""From a user's paths to pools of placed models."""
