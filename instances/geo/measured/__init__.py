"""Real prices, temperatures and carbon intensities, from CSV and EPW files, aligned in UTC."""
