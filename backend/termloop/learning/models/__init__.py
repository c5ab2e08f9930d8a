"""The learners, which fit a classifier to labeled candidates and score all candidates."""
