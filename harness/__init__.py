"""Real servers and databases for the tests and the benchmarks. No part of the installed package."""
