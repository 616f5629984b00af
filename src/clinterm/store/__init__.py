"""What `run` leaves for `review`, and what reviewers have done with it."""
