"""Running a pool through the scores, and the result that everything else reads."""
