"""From paths to models, confidences and tables, and from models to text. Nothing here knows a target."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.io.entry import GRAFT, Entry, Origin, copies_marked
    from qa_gui.io.fasta import read_fasta, read_text, split_records
    from qa_gui.io.files import explained, is_archive, is_hidden
    from qa_gui.io.naming import natural_order, prefixes, unique, writable
    from qa_gui.io.origins import fetched, open_origins
    from qa_gui.io.parsing import read_first, read_model, with_file_atoms
    from qa_gui.io.predictors import read_predictors, side_files_of
    from qa_gui.io.recognition import COORDINATE_ENDING
    from qa_gui.io.scan import Mapper, Scan, SharedArrays, listed_files, scan_paths
    from qa_gui.io.side_files import load_pae
    from qa_gui.io.user_columns import join_columns, join_score_files
    from qa_gui.io.writing import chain_letters, format_pdb, pdb_text, renaming_remarks, to_gemmi

offer_lazily(__name__)
