"""Feature extraction: from candidates to the arrays that learners read."""
