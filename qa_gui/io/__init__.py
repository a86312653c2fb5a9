"""From paths to models, confidences and tables, and from models to text. Nothing here knows a target."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.io.confidences import Tokens, load_pae, load_readable_pae, load_whole_pae, protein_iptms
    from qa_gui.io.entry import EXPERIMENT, GRAFT, REFINEMENT, Entry, Origin, SharedArrays, copies_marked
    from qa_gui.io.evidence.curves import FEWEST_POINTS, Curve, read_curve
    from qa_gui.io.evidence.maps import MapGrid, read_map
    from qa_gui.io.evidence.recognition import split_evidence
    from qa_gui.io.evidence.restraint_lists import RestraintList, read_restraints
    from qa_gui.io.fasta import read_fasta, split_records
    from qa_gui.io.files import file_errors, is_archive, is_hidden, unpacked_name
    from qa_gui.io.jobs import job_names, job_of_file
    from qa_gui.io.naming import distinct_names, natural_order
    from qa_gui.io.origins import open_origins, unpack_tar_members
    from qa_gui.io.parsing import read_each_entry, read_model, with_file_atoms
    from qa_gui.io.provenance import provenance_remark
    from qa_gui.io.reading import Contents, input_files, left_out_as_native, read_contents
    from qa_gui.io.recognition import is_other_kind, model_stem, named_casp_target
    from qa_gui.io.scan import Mapper, scan_paths
    from qa_gui.io.tables import open_table
    from qa_gui.io.text import decode_text, read_text
    from qa_gui.io.user_columns import join_columns
    from qa_gui.io.writing import chain_letters, format_pdb, pdb_text, renaming_remarks, to_gemmi

offer_lazily(__name__)
