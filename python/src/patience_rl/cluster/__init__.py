"""Runs the ``patience`` program on shards, with Ray to schedule and retry them. The command is ``patience-ray``."""
