"""Every single-model score. A row here puts a score in the table, the plots, the CSV files and the help."""

from qa_gui.scores.energies import dfire, fitness, goap, opus_ca, opus_psp, rapdf, rw
from qa_gui.scores.papers import cheng, rbf, ss_match
from qa_gui.scores.papers.hmm import score as hmm
from qa_gui.scores.subject import Score

SCORES: dict[str, Score] = {
    score.name: score
    for score in (
        rbf.RBF1,
        rbf.RBF2,
        cheng.SCORE,
        hmm.SCORE,
        ss_match.SCORE,
        opus_ca.SCORE,
        opus_psp.SCORE,
        dfire.SCORE,
        rapdf.SCORE,
        goap.SCORE,
        rw.SCORE,
        fitness.SCORE,
        hmm.VITERBI_SCORE,
    )
}
