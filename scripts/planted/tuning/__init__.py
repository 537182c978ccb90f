"""Programs whose misses have guided the search and the judge. They guard against regressions, and measure nothing."""
