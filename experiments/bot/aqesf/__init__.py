"""The experiments of the AQESF paper (Huang et al., doi 10.1016/j.future.2025.108174)."""
