"""The operators of the sidebar and the viewport."""
