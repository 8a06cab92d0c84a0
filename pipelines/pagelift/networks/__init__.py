"""Our own small graph networks: how they run, their weights, and the features that they share."""
