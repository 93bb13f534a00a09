"""Explainer turns a decision tree into a report that a manager can read."""
