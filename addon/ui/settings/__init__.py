"""The properties stored in a .blend file, derived from the declarations in `core`."""
