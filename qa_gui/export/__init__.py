"""Files for people and for other programs."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.export.cells import Cell, text_cell, write_csv
    from qa_gui.export.colours import NO_VALUE, hex_colours, scale_colours
    from qa_gui.export.earlier_results import PROJECT_FILE
    from qa_gui.export.formats import FORMATS, export, formats_of
    from qa_gui.export.notebook import notebook_view
    from qa_gui.export.picture import BACKGROUNDS, LARGEST_PICTURE, SMALLEST_PICTURE, FigureOptions, PictureRequest
    from qa_gui.export.refined import export_refinement
    from qa_gui.export.refinement import export_advice, export_trimmed
    from qa_gui.export.results import EXTRAS, check_exports, check_folder, write_batch_results, write_results
    from qa_gui.export.screen import HITS, SCREEN_TABLE, best_and_starred_jobs, export_hits, export_screen
    from qa_gui.export.selection import refuse_input, safe_name
    from qa_gui.export.summary import write_summary
    from qa_gui.export.view import Camera, View, ViewedModel

offer_lazily(__name__)
