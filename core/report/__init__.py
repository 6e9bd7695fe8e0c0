"""A student's standing, roadmap and plan on paper."""
