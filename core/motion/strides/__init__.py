"""Makes the solver walk like a recorded stride, by rehearsing it and adding what is missing."""
