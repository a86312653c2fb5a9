"""Assessments as zip files of JSON and plain arrays, for projects and the cache."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.pipeline.stored.assessments import read_groups, read_shared, write_groups, write_shared
    from qa_gui.pipeline.stored.folder import Folder, reading, writing

offer_lazily(__name__)
