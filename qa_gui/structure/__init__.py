"""Models as arrays, and what is measured on them: secondary structure, contacts, geometry and likeness. No files."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.structure.accessibility import LARGEST_AREA, accessible_areas, relative_accessibility
    from qa_gui.structure.alphabet import LETTERS, MEANS, WEIGHTS, log_densities, nearest_letters
    from qa_gui.structure.angles import angle_triplets, backbone_torsions, dihedral
    from qa_gui.structure.atom_contacts import find_clashes, find_links, residue_clashes
    from qa_gui.structure.atoms import (
        ATOM_RECORD,
        BOND_RECORD,
        RESIDUE_RECORD,
        STANDARD_ATOM_NAMES,
        STANDARD_RESIDUE_NAMES,
        ResidueKind,
        Structure,
        join_structures,
    )
    from qa_gui.structure.b_column import BKind, b_as_plddt, describe_b_column, detect_kind, expected_error
    from qa_gui.structure.backbone import ideal_cb, residue_frames, trace_frames, trace_peptides, with_backbone
    from qa_gui.structure.checks import (
        BOND_TOLERANCE,
        CHECKS,
        GeometryProblem,
        check_geometry,
        count_problems,
        residue_label,
    )
    from qa_gui.structure.comparison import LDDT_RADIUS, LDDT_THRESHOLDS, compare, lddt
    from qa_gui.structure.density import Density, Mesh, isosurface
    from qa_gui.structure.differences import CORE_DISTANCE, Difference, Hinge, find_difference
    from qa_gui.structure.disorder import firm_residues
    from qa_gui.structure.docking import (
        ACCEPTABLE_DOCKQ,
        INTERFACE_REACH,
        InterfaceDockQ,
        docking_rmsds,
        interface_dockq,
        weakest_dockq,
    )
    from qa_gui.structure.domains import NO_DOMAIN, SMALLEST_DOMAIN, split_domains
    from qa_gui.structure.dssp import BOND_ENERGY, COIL, HELIX, STRAND, SecondaryStructure, assign_secondary
    from qa_gui.structure.elements import describe_elements
    from qa_gui.structure.extras import Extras, extras_from_arrays, extras_to_arrays, join_extras, split_extras
    from qa_gui.structure.gdt import GDT_THRESHOLDS, best_fits, solve_fit
    from qa_gui.structure.interface_atoms import area_between, buried_area, interface_bonds
    from qa_gui.structure.interfaces import (
        ATOM_CONTACT,
        Interface,
        assembly_mean,
        find_interfaces,
        joining_links,
        soft_contacts,
    )
    from qa_gui.structure.ipsae import ipsae_between, mean_pae, pair_ipsae
    from qa_gui.structure.ligand_matching import AtomMatches, match_atoms
    from qa_gui.structure.model import LONGEST_CA_STEP, Model, cached_per_model, distinct_chain_names
    from qa_gui.structure.molecules import Molecules, Role, find_molecules
    from qa_gui.structure.nearby import residues_near
    from qa_gui.structure.neighbours import bounding_spheres, close_pairs, nearest_others, residue_pairs, touching_pairs
    from qa_gui.structure.partner_contacts import (
        AtomPairs,
        Interactions,
        PartnerInterface,
        chain_interactions,
        exposed_areas,
        find_partner_interfaces,
        lost_areas,
        near_partners,
    )
    from qa_gui.structure.partner_kinds import MOST_COPIES, partner_residues
    from qa_gui.structure.phi_psi import (
        CELLS,
        CLASSES,
        OUTLIER,
        REGION_SHARES,
        Ramachandran,
        background,
        interpolate,
        nearest_favoured,
        ramachandran,
        residue_classes,
    )
    from qa_gui.structure.residues import (
        AMINO_ACIDS,
        ATOM_NAMES,
        ATOM_TYPE,
        ATOM_TYPES,
        CA,
        CB,
        GLY,
        HAS_SLOT,
        PRO,
        RESIDUE_NAMES,
        SLOTS,
        C,
        N,
        O,
        decode,
        encode,
    )
    from qa_gui.structure.superposition import UNMOVED, Transform, fit_onto, fit_part, rmsd, shared_rows, superpose
    from qa_gui.structure.target import Target
    from qa_gui.structure.vectors import cross, dot, frames, length, unit

offer_lazily(__name__)
