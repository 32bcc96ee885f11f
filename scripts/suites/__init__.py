"""The tables of scripts/run-suites, and the compilers and drivers that judge for them."""
