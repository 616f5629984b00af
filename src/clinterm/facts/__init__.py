"""What a note says of a test or a drug: values, doses, routes, frequencies and durations."""
