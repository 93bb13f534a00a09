"""Model files, live estimators and tables become the values of `model`."""
