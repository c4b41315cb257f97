"""Each problem's rules: kernels, the judge and the online loop."""
