"""Where things are kept: shipped resources, the cache folder and atomic writes."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.storage.atomic import atomic_file, write_text
    from qa_gui.storage.folders import cache_folder
    from qa_gui.storage.replacing import clear_unfinished, replacing_files
    from qa_gui.storage.resources import (
        load_parameters,
        manual_folder,
        parameter_folder,
        read_arrays,
        resource_path,
        save_parameters,
        write_arrays,
    )

offer_lazily(__name__)
