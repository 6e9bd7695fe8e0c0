"""The final GPA with its range and chance, and the chance of completing."""
