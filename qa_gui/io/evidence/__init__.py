"""The user's own experiments: restraints, scattering curves and density maps."""
