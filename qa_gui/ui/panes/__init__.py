"""The panes beside the table and the 3D view, one a module."""
