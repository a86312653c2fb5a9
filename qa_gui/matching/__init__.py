"""From models to targets: aligning sequences, grouping models into pools, and matching residues and chains."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.matching.alignment import ChainSequence, align, chain_rows
    from qa_gui.matching.chain_mapping import equivalent_matches, identical_chains, in_order_of_names, match_chains
    from qa_gui.matching.natives import copies_of_native, place_native, read_assembly, read_native, read_native_partners
    from qa_gui.matching.numbering import Numbering
    from qa_gui.matching.partner_mapping import ligand_rmsds, strand_dockqs
    from qa_gui.matching.pool import Pool
    from qa_gui.matching.pools import read_pools
    from qa_gui.matching.region import describe_region, region_interface, region_positions
    from qa_gui.matching.targets import with_whole_copies

offer_lazily(__name__)
