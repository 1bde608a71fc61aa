"""What became of each comment, the statistics of that, and what is learned from it."""
