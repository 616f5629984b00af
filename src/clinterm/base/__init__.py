"""What every layer needs: errors, messages, compiled kernels, tables and stored files."""
