"""Functions of arrays, from which the protocols compute their metrics."""
