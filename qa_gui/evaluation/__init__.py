"""Judging scores against the truth, in the papers' tables and figures."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.evaluation.accuracy import TRUTH, accuracy_table
    from qa_gui.evaluation.advice_accuracy import measure_advice
    from qa_gui.evaluation.benchmark_pool import BenchmarkPool, orient_scores, score_titles, to_benchmark_pool
    from qa_gui.evaluation.charts import BEST_OF_SEVEN, Chart, Series, head_to_head, score_against_truth, target_ranges
    from qa_gui.evaluation.metrics import PAPER_METRICS, mean_ranks, pearson
    from qa_gui.evaluation.picks import pairwise_picks
    from qa_gui.evaluation.report import PAGE, REFINEMENTS, TABLES, write_report
    from qa_gui.evaluation.run import evaluate

offer_lazily(__name__)
