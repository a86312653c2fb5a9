"""The panes of the user's experiments: restraints, a SAXS curve and a map."""
