"""The sizes past which input is refused. The manual states them."""

FILE_BYTES = 16 * 10**9
"""One file or archive, on disk."""
MODEL_BYTES = 200 * 10**6
"""The text of one model of a PDB file, one whole mmCIF file, or one file of scores."""
SEQUENCE_BYTES = 200 * 10**6
"""A FASTA file, an alignment or a file of predictions."""
MODEL_LINES = 1_500_000
ATOMS = 500_000
"""In one model, hydrogens and solvent included."""
RESIDUES = 20_000
"""Amino acids in one model."""
MODELS = 200_000
FILES = 1_000_000
"""In one folder or archive, of any kind."""
EXPANSION = 100
"""Unpacked over packed size. Coordinates pack 4 to 6 times."""
FREE_EXPANSION = 20 * 10**6
"""Bytes that any archive may unpack to, however small it is."""
