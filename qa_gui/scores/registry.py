"""Every single-model score. A row here puts a score in the table, the plots, the CSV files and the help."""

from qa_gui.scores import dfire, fitness, goap, rapdf, rw, ss_match
from qa_gui.scores.hmm import score as hmm
from qa_gui.scores.subject import Score

SCORES: dict[str, Score] = {
    score.name: score
    for score in (
        hmm.SCORE,
        ss_match.SCORE,
        dfire.SCORE,
        rapdf.SCORE,
        goap.SCORE,
        rw.SCORE,
        fitness.SCORE,
        hmm.VITERBI_SCORE,
    )
}
