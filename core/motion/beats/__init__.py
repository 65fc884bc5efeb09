"""What each kind of beat adds to the timeline."""
