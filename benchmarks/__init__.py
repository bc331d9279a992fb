"""Side-by-side speed measurements. docs/performance.md gives the results."""
