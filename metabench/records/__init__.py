"""The typed records that the packages hand to one another: measures, tasks, manifests and results."""
