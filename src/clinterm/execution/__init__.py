"""One way to run a function over batches: here, on this machine's cores, or on a cluster."""
