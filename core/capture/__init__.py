"""The user's own animation on the canonical roles: its analysis, editing and retargeting."""
