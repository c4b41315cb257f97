"""Methods for online batch scheduling."""
