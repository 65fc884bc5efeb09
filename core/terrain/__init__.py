"""The world that a character moves through: its surfaces and the ways across them."""
