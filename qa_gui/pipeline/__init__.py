"""Running a pool through the graph of steps, and the assessment that comes of it."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.pipeline.aligned_errors import AlignedErrors, estimate_aligned_errors, load_aligned_errors
    from qa_gui.pipeline.assessment import ESTIMATE_NAMES, Assessment
    from qa_gui.pipeline.batch import BATCH_RECORD, Outcome, Written, plan_batch, run_here, run_on_cluster, settings_of
    from qa_gui.pipeline.comparing import compare_models, describe_hinge
    from qa_gui.pipeline.demo import demo_models, demo_settings
    from qa_gui.pipeline.executors import LocalExecutor
    from qa_gui.pipeline.explaining import OUTDATED, explain_interface, explain_model, explain_pose, pair_errors
    from qa_gui.pipeline.groups import GroupSummary, check_predictor
    from qa_gui.pipeline.headline import verdict
    from qa_gui.pipeline.inspection import Inspection, Pairs, has_parts, inspect_model
    from qa_gui.pipeline.intake import read_paths
    from qa_gui.pipeline.made_models import GDT_PER_LDDT
    from qa_gui.pipeline.members import compared_with, updated, with_entries, with_models, with_paths, without_models
    from qa_gui.pipeline.model_parts import best_link, name_interface, natural_groups
    from qa_gui.pipeline.overview import USERS_SHOWN, overview_html, overview_names, ranking_first, user_columns
    from qa_gui.pipeline.plan import check_scores_apply, make_plan, planned_columns, with_needs
    from qa_gui.pipeline.release import digest_of, version
    from qa_gui.pipeline.results import Result
    from qa_gui.pipeline.revise import groups_with_settings, revised_groups, with_settings
    from qa_gui.pipeline.run import assess, assess_groups
    from qa_gui.pipeline.runner import Runner, is_outdated
    from qa_gui.pipeline.screen import FEW_JOBS, Job, Screen, read_groups, read_summaries, write_groups
    from qa_gui.pipeline.screen_table import ScreenTable, screen_verdict
    from qa_gui.pipeline.settings import Settings, all_options
    from qa_gui.pipeline.sites import placed_on
    from qa_gui.pipeline.stored.assessments import check_shapes, declarations, entry_from_json, from_json
    from qa_gui.pipeline.stored.folder import Folder, reading, writing
    from qa_gui.pipeline.stored.models import read_models
    from qa_gui.pipeline.tables import of_models
    from qa_gui.pipeline.warming import warm_up

offer_lazily(__name__)
