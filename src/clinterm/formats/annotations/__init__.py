"""The annotation formats. Each module reads and writes one."""
