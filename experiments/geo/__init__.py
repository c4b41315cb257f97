"""Pictures, report tables and the reproduction for the `geo` problem."""
