"""Learning to run data centres: the environment, and H-MADDPG."""
