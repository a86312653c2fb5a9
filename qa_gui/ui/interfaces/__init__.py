"""The interface inspector: a verdict, the residue pairs and a contact map."""
