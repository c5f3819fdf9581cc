"""SNoW, the Sparse Network of Winnows."""
