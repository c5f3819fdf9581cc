"""The arowviz command."""
