"""One module for each library. A contender takes a job, and returns one round of work."""
