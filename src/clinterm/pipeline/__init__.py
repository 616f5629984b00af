"""The one way from inputs to results: the options, the stages of tagging, and the jobs."""
