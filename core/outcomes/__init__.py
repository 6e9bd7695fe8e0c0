"""How a program or the university is doing: cohorts, programs, audit groups and courses."""
