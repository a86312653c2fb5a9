"""Project files, and the migration of earlier formats."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.project.marks import Mark
    from qa_gui.project.opening import open_paths
    from qa_gui.project.project import SUFFIX, Project, find_projects, open_projects, save_project, saved_marks

offer_lazily(__name__)
