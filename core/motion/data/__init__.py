"""The records and formulas that the stages share."""
