"""The printed tables of the three papers, and how each maps onto our results."""
