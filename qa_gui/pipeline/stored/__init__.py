"""Assessments as zip files of JSON and plain arrays, for projects and the cache."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.pipeline.stored.assessments import read_stored_groups, write_groups
    from qa_gui.pipeline.stored.folder import Folder, reading, writing
    from qa_gui.pipeline.stored.priors import read_priors, write_priors

offer_lazily(__name__)
