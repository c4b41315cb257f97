"""The experiments of the H-MADDPG paper (Electronics 15(9):1901, 2026)."""
