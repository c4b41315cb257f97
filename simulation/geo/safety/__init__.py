"""The safety layer: in each slot it grants a plan's sites, starts and controls, or repairs them."""
