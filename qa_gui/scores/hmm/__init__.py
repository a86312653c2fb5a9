"""The hidden Markov model of sequence-structure compatibility (He, Ma, Zhang & Xu 2014). See docs/hmm.md."""
