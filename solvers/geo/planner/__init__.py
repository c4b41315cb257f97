"""Local search for sites, zones, starts and frequencies, and then the controls that suit them."""
