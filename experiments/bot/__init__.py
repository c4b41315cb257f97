"""The parts of studies and reports that are particular to online batch scheduling."""
