"""Grading policy, terms, curriculum, transcripts and exact GPA."""
