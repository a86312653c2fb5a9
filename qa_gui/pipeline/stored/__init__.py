"""Assessments as zip files of JSON and plain arrays, for projects and the cache."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.pipeline.stored.assessments import entry_to_json, read_group, read_shared, write_group, write_shared
    from qa_gui.pipeline.stored.folder import Folder, reading, writing
    from qa_gui.pipeline.stored.pieces import PieceFile, Pieces, pack_group, unpack_group

offer_lazily(__name__)
