"""Seeded differential testing of the passes. docs/trust.md describes the method."""
