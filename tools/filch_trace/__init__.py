"""The parts of tools/filch-trace."""
