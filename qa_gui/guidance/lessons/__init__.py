"""The guided lessons: their text, and all that they compute."""
