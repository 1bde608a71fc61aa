"""Running a model's test for its finding on both sides of a change, and on each candidate fix."""
