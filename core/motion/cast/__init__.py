"""Plans several characters together, where their beats or their paths meet."""
