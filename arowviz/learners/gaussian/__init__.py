"""AROW and its relatives: a scalar rule applied through a covariance form."""
