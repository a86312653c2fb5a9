"""The 3D view: one scene, drawn by 3Dmol.js or painted by Qt."""
