"""Running a pool through the graph of steps, and the assessment that comes of it."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.pipeline.batch import Outcome, plan_batch, run_here, settings_of
    from qa_gui.pipeline.cluster import run_on_cluster
    from qa_gui.pipeline.columns import (
        COMPLEX,
        ENERGIES,
        GEOMETRY,
        GROUPS,
        MODEL,
        NATIVE,
        PAPERS,
        PREDICTOR,
        QUALITY,
        SAMPLING,
        USER,
        Column,
        Track,
        in_groups,
        known_columns,
        known_tracks,
    )
    from qa_gui.pipeline.combining import combine
    from qa_gui.pipeline.complexes import PAIR_SCORES
    from qa_gui.pipeline.demo import demo_models, demo_settings
    from qa_gui.pipeline.estimates import panel_of
    from qa_gui.pipeline.explaining import explain_model
    from qa_gui.pipeline.groups import GroupSummary, group_overview
    from qa_gui.pipeline.headline import verdict
    from qa_gui.pipeline.intake import checked_paths, read_groups
    from qa_gui.pipeline.listing import described, listed
    from qa_gui.pipeline.members import with_models, with_paths, without_models
    from qa_gui.pipeline.plan import check_chains, make_plan
    from qa_gui.pipeline.preparation import Predictor, find_predictor, prepare
    from qa_gui.pipeline.release import version
    from qa_gui.pipeline.result import ESTIMATE_NAMES, Assessment
    from qa_gui.pipeline.revise import groups_with_settings, revised_groups, subject_of
    from qa_gui.pipeline.run import DEFAULTS, assess, assess_groups, largest_group
    from qa_gui.pipeline.scoring import measure_models
    from qa_gui.pipeline.settings import Settings
    from qa_gui.pipeline.stored.assessments import from_json, read_stored_groups, write_groups
    from qa_gui.pipeline.stored.folder import Folder, reading, writing
    from qa_gui.pipeline.threads import blas_threads, hold_back, within
    from qa_gui.pipeline.truth import with_native
    from qa_gui.pipeline.warming import warm_up

offer_lazily(__name__)
